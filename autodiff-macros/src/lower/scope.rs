//! What each name stands for.

use std::rc::Rc;

use proc_macro2::LineColumn;
use syn::{Ident, ext::IdentExt};

use super::{closure::Closure, stream::Stream, value::Value};
use crate::ir::{Ty, VarId};

/// A persistent list, so that a closure can keep the scope that it was written in.
#[derive(Clone, Default)]
pub struct Scope(Option<Rc<Entry>>);

struct Entry {
    name: Ident,
    /// Comparing identifiers would print both each time.
    text: String,
    binding: Binding,
    outer: Scope,
}

#[derive(Clone)]
pub enum Binding {
    Variable(Rc<Variable>),
    /// An operand of a template.
    Operand(Rc<Value>),
    /// Inlined wherever it is called.
    Closure(Rc<Closure>),
    /// With the type of its result.
    ClosureParameter(Rc<Value>, Ty),
    Stream(Rc<Stream>),
    Constant(Ty),
    /// A local `macro_rules!`, with what its body mentions.
    Macro(Vec<Binding>),
}

impl Binding {
    /// Whether code that mentions it must be taken apart.
    pub fn is_active(&self) -> bool {
        match self {
            Binding::Variable(variable) => variable.value.is_active(),
            Binding::Operand(value) => value.is_active(),
            Binding::Closure(closure) => closure.captures().iter().any(Binding::is_active),
            Binding::ClosureParameter(..) | Binding::Stream(_) => true,
            Binding::Macro(mentions) => mentions.iter().any(Binding::is_active),
            Binding::Constant(_) => false,
        }
    }

    /// What it mentions if it is a macro, or else itself.
    pub fn expanded(self) -> Vec<Binding> {
        match self {
            Binding::Macro(mentions) => mentions.into_iter().flat_map(Binding::expanded).collect(),
            other => vec![other],
        }
    }

    pub fn value(&self) -> Option<&Value> {
        match self {
            Binding::Variable(variable) => Some(&variable.value),
            Binding::Operand(value) | Binding::ClosureParameter(value, _) => Some(value),
            _ => None,
        }
    }
}

#[derive(Clone)]
pub struct Variable {
    pub var: VarId,
    pub value: Value,
    pub site: Site,
    /// The variables that it may hold a `&mut` into.
    pub lenders: Vec<Rc<Variable>>,
    /// A `&mut` parameter outside `wrt`.
    pub constant_parameter: bool,
    /// Has a shadow only because a later statement may write a differentiated value into it.
    pub starts_constant: bool,
}

impl Variable {
    pub fn new(var: VarId, value: Value, name: &Ident) -> Variable {
        let site = Site::of(name);
        Variable {
            var,
            value,
            site,
            lenders: Vec::new(),
            constant_parameter: false,
            starts_constant: false,
        }
    }

    pub fn is_borrow(&self) -> bool {
        self.value.ty.has_exclusive() || !self.lenders.is_empty()
    }
}

/// Identifies a declaration from one pass of lowering to the next.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Site(String, LineColumn);

impl Site {
    pub fn of(name: &Ident) -> Site {
        Site(name.to_string(), name.span().start())
    }

    /// The same declaration, as one of a variable that is written through, and so is a `&mut`.
    pub fn as_borrow(&self) -> Site {
        Site(format!("*{}", self.0), self.1)
    }

    /// The same declaration, as one of a variable whose `&mut` may be pointed elsewhere.
    pub fn as_repointed(&self) -> Site {
        Site(format!("&{}", self.0), self.1)
    }

    /// The same mention, as one in a closure that must keep what the variable held when it was made.
    pub fn as_kept(&self) -> Site {
        Site(format!("|{}|", self.0), self.1)
    }

    /// The same mention, as one in a closure that must borrow the place for as long as it is called.
    pub fn as_watched(&self) -> Site {
        Site(format!("|&{}|", self.0), self.1)
    }

    /// The same name, as that of a macro or a method that writes a differentiated value into text.
    pub fn as_formatting(&self) -> Site {
        Site(format!("{}!", self.0), self.1)
    }

    pub fn is_formatting(&self) -> bool {
        self.0.ends_with('!')
    }

    /// The same declaration, as one of a closure that is called with differentiated values.
    pub fn as_called(&self) -> Site {
        Site(format!("{}()", self.0), self.1)
    }
}

impl Scope {
    pub fn bind(&mut self, name: &Ident, binding: Binding) {
        let outer = std::mem::take(self);
        *self = Scope(Some(Rc::new(Entry {
            name: name.clone(),
            text: name.unraw().to_string(),
            binding,
            outer,
        })));
    }

    pub fn get(&self, name: &Ident) -> Option<&Binding> {
        let text = name.unraw().to_string();
        let mut namesakes = self.entries().filter(|entry| entry.text == text).peekable();
        let innermost = *namesakes.peek()?;
        let wanted = hygiene(name);
        Some(
            &namesakes
                .find(|entry| hygiene(&entry.name) == wanted)
                .unwrap_or(innermost)
                .binding,
        )
    }

    pub fn variable(&self, name: &Ident) -> Option<&Rc<Variable>> {
        match self.get(name)? {
            Binding::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        std::iter::successors(self.0.as_deref(), |entry| entry.outer.0.as_deref())
    }

    /// The same names, with some of them standing for something else.
    pub fn mapped(&self, replace: &impl Fn(&Binding) -> Binding) -> Scope {
        let mut mapped = Scope::default();
        for entry in self.entries().collect::<Vec<_>>().into_iter().rev() {
            mapped.bind(&entry.name, replace(&entry.binding));
        }
        mapped
    }
}

/// The macro expansion that wrote a name. `macro_rules!` keeps its own variables apart from its
/// caller's, and a span's debug text (`#4 bytes(..)`) is the one place where stable Rust shows that.
fn hygiene(name: &Ident) -> Option<String> {
    let text = format!("{:?}", name.span());
    Some(text.strip_prefix('#')?.split(' ').next()?.to_owned())
}
