//! What each name in a body stands for.

use std::cell::Cell;
use std::rc::Rc;

use syn::Item;

use super::captures::ClosureId;
use super::types::TypeId;
use super::value::Place;
use crate::source::{Definition, Entry, ModuleId, Namespace};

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
    /// Whether a bound, which the evaluator does not apply, may give a literal its type.
    pub hides_types: Cell<bool>,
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
