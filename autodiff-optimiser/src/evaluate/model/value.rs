//! What an expression comes to: its structure is known here, and only its numbers are left to run time.
//!
//! A closure is a value that holds a scope, and a scope holds values.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use syn::{Item, ItemEnum, ItemStruct};

use super::captures::ClosureId;
use super::outcome::{Name, Outcome, decline};
use super::types::TypeId;
use crate::ir::{Piece, Scalar, Slot, Var};
use crate::source::{Definition, Entry, Member, ModuleId, Namespace};

pub const TUPLE: &str = "()";
pub const OBJECT: &str = "dyn";

#[derive(Clone)]
pub enum Value<'a> {
    Scalar(Var),
    /// A struct or a tuple. Ranges and iterators are the library's records.
    Record(Name, Vec<Value<'a>>),
    /// Each variant that it may be has a tuple.
    Enum {
        name: Name,
        tag: Var,
        variants: Vec<Option<Value<'a>>>,
    },
    /// A short array in registers.
    Array(TypeId, Vec<Value<'a>>),
    Sequence(Sequence),
    /// What it points to cannot change, so it is the value itself.
    Shared(Box<Value<'a>>),
    Exclusive(Box<Place<'a>>),
    Closure(&'a syn::ExprClosure, Scope<'a>),
    Function(Rc<Callee<'a>>),
    Opaque,
    /// A literal or an input, with the indices that lead to it. Once stored, it is opaque.
    Text(Rc<(Piece, Vec<Var>)>),
    /// Stands in for a `Default::default()` until its use tells its type.
    Awaited(TypeId),
}

/// A run of the elements of a region.
#[derive(Clone, PartialEq)]
pub struct Sequence {
    pub region: TypeId,
    /// The indices that lead to it, if it lies inside another sequence of an input.
    pub rows: Vec<Var>,
    pub start: Var,
    pub length: Var,
}

#[derive(Clone)]
pub enum Place<'a> {
    /// Cannot be assigned to, though the elements of a sequence in it can.
    Value(Value<'a>),
    /// One slot for each leaf of the type.
    Slots(TypeId, Vec<Slot>),
    Chosen(Chosen),
}

/// One of several places of one type.
#[derive(Clone)]
pub struct Chosen {
    pub ty: TypeId,
    /// A position in `places`.
    pub choice: Var,
    pub places: Vec<Vec<Slot>>,
}

pub enum Callee<'a> {
    Defined(Function<'a>),
    /// With the types of its turbofish.
    Instance(Function<'a>, Vec<TypeId>),
    /// The function that this rule is of.
    Ruled(&'static Entry),
    Struct(&'static Entry, &'a ItemStruct),
    Variant(&'static Entry, &'a ItemEnum, usize),
    /// A method of std, called through its type's path.
    Method(String, Option<TypeId>),
    /// A method of one of the crate's traits, for whatever type its first argument has.
    OfTrait(&'static Entry, String),
    /// `f64::from`; `T::from` also wraps its result in `Some`.
    Conversion {
        from: Option<TypeId>,
        to: TypeId,
        is_optional: bool,
    },
    /// `usize::try_from`
    Narrowing(TypeId),
    Constant(Value<'a>),
    Default(TypeId),
    Libm(String),
    Intrinsic(String),
}

#[derive(Clone)]
pub struct Function<'a> {
    pub signature: &'a syn::Signature,
    pub body: &'a syn::Block,
    pub scope: Scope<'a>,
    /// For a function of a module.
    pub entry: Option<&'static Entry>,
    /// For one of an impl.
    pub member: Option<Member>,
    /// The type through which it was named.
    pub owner: Option<TypeId>,
    /// Whether it lacks `#[differentiate]`. Its derivative is then a rule's, if it has one.
    pub is_plain: bool,
}

impl<'a> Value<'a> {
    pub fn unit() -> Self {
        Value::tuple(Vec::new())
    }

    pub fn tuple(fields: Vec<Self>) -> Self {
        Value::Record(TUPLE.into(), fields)
    }

    pub fn shared(self) -> Self {
        Value::Shared(Box::new(self))
    }

    pub fn scalar(&self) -> Outcome<Var> {
        match self {
            Value::Scalar(var) => Ok(*var),
            _ => Err(decline(
                "it takes for a number something that is not known to be one",
            )),
        }
    }

    pub fn is_iterator(&self) -> bool {
        matches!(self, Value::Record(name, _) if name.starts_with("__"))
    }

    /// Whether it is an iterator that keeps its position in a cell.
    pub fn is_cursor(&self) -> bool {
        matches!(self, Value::Record(name, _) if &**name == "__Cursor")
    }

    /// Rebuilds a record, an enum or an array from its changed parts. Any other value stays.
    pub fn map_parts(self, change: &mut dyn FnMut(Self) -> Outcome<Self>) -> Outcome<Self> {
        let mut all =
            |parts: Vec<Self>| parts.into_iter().map(&mut *change).collect::<Outcome<_>>();
        Ok(match self {
            Value::Record(name, fields) => Value::Record(name, all(fields)?),
            Value::Array(region, elements) => Value::Array(region, all(elements)?),
            Value::Enum {
                name,
                tag,
                variants,
            } => {
                let variants = variants
                    .into_iter()
                    .map(|variant| variant.map(&mut *change).transpose());
                Value::Enum {
                    name,
                    tag,
                    variants: variants.collect::<Outcome<_>>()?,
                }
            }
            other => other,
        })
    }
}

pub fn is_storable(value: &Value) -> bool {
    match value {
        Value::Scalar(_)
        | Value::Sequence(_)
        | Value::Opaque
        | Value::Text(_)
        | Value::Awaited(_) => true,
        Value::Record(_, parts) | Value::Array(_, parts) => parts.iter().all(is_storable),
        Value::Enum { variants, .. } => variants.iter().flatten().all(is_storable),
        Value::Shared(target) => is_storable(target),
        Value::Exclusive(place) => matches!(**place, Place::Value(Value::Sequence(_))),
        Value::Closure(..) | Value::Function(_) => false,
    }
}

impl Place<'_> {
    /// All that it may be.
    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        let places = match self {
            Place::Value(_) => &[],
            Place::Slots(_, slots) => std::slice::from_ref(slots),
            Place::Chosen(chosen) => &chosen.places[..],
        };
        places.iter().flatten()
    }
}

/// A persistent list, so that a closure can keep the scope that it was written in.
#[derive(Clone)]
pub struct Scope<'a> {
    pub module: ModuleId,
    pub context: Option<Rc<Context<'a>>>,
    innermost: Option<Rc<Link<'a>>>,
}

/// The function or the constant that some code is part of.
pub struct Context<'a> {
    pub code: Code<'a>,
    /// The crate's traits that bound a type here. Their methods come before those of the type behind it.
    pub bounds: Vec<&'static Entry>,
    pub is_generic: bool,
    /// The trait that the enclosing impl is of.
    pub implemented: Option<&'static Entry>,
    /// Whether a bound, which the evaluator does not apply, may tell the type of a `collect`.
    pub hides_types: Cell<bool>,
    /// The names and literals that this evaluation of it has reached.
    pub seen: RefCell<BTreeSet<*const syn::Expr>>,
    /// The arms that it has reached. Unlike `seen`, this tells the calls of a closure apart.
    pub arms: RefCell<BTreeSet<(super::outcome::Site, bool)>>,
}

#[derive(Clone, Copy)]
pub enum Code<'a> {
    Body(&'a syn::Block),
    Value(&'a syn::Expr),
}

struct Link<'a> {
    name: String,
    binding: Binding<'a>,
    outer: Option<Rc<Link<'a>>>,
}

#[derive(Clone)]
pub enum Binding<'a> {
    Variable(Place<'a>),
    /// A variable that an obstacle has left without a value.
    Blocked,
    TypeParameter(TypeId),
    /// With its written type.
    ConstParameter(TypeId, Option<Scalar>),
    /// What `Self` is, or one of its associated types, and where that is written.
    Type(&'a syn::Type, Scope<'a>),
    /// The position of a block among the evaluator's.
    Label(usize),
    Item(&'a Item),
    Import(Namespace, Definition),
    /// A glob of another crate's.
    Glob(Vec<String>),
    /// What lies further out is captured by this closure.
    Closure(ClosureId),
    /// Follows the items of a block, which all see each other.
    EndOfItems,
}

impl<'a> Scope<'a> {
    pub fn of(module: ModuleId) -> Self {
        Scope {
            module,
            context: None,
            innermost: None,
        }
    }

    pub fn bind(&mut self, name: &dyn ToString, binding: Binding<'a>) {
        self.innermost = Some(Rc::new(Link {
            name: name.to_string(),
            binding,
            outer: self.innermost.take(),
        }));
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.innermost.as_ref().map(Rc::as_ptr) == other.innermost.as_ref().map(Rc::as_ptr)
    }

    fn links(&self) -> impl Iterator<Item = &Link<'a>> {
        std::iter::successors(self.innermost.as_deref(), |link| link.outer.as_deref())
    }

    pub fn bindings(&self) -> impl Iterator<Item = &Binding<'a>> {
        self.links().map(|link| &link.binding)
    }

    pub fn get(&self, name: &str) -> Option<&Binding<'a>> {
        self.links()
            .find(|link| link.name == name)
            .map(|link| &link.binding)
    }

    /// The closures that lie between here and the variable, innermost first.
    pub fn closures_up_to(&self, name: Option<&str>) -> impl Iterator<Item = ClosureId> {
        let inside = self
            .links()
            .take_while(move |link| Some(&*link.name) != name);
        inside.filter_map(|link| match link.binding {
            Binding::Closure(closure) => Some(closure),
            _ => None,
        })
    }

    /// What a name that is no variable stands for, if an enclosing body says.
    pub fn find(&self, name: &str, namespace: Namespace) -> Option<&Binding<'a>> {
        let is_value = namespace == Namespace::Values;
        let is_it = |link: &&Link| {
            link.name == name
                && match link.binding {
                    Binding::Variable(_) | Binding::Blocked | Binding::Item(_) => is_value,
                    Binding::TypeParameter(_) => !is_value || name == "Self",
                    Binding::Import(own, _) => own == namespace,
                    _ => true,
                }
        };
        self.links().find(is_it).map(|link| &link.binding)
    }

    /// The scope that the item of this name was declared in: that of its block, before any variable.
    pub fn of_item(&self, name: &str) -> Scope<'a> {
        let links = std::iter::successors(self.innermost.as_ref(), |link| link.outer.as_ref());
        let blocks = links
            .take_while(|link| link.name != name)
            .filter(|link| matches!(link.binding, Binding::EndOfItems));
        Scope {
            innermost: blocks.last().cloned(),
            ..self.clone()
        }
    }
}
