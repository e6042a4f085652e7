//! What each name stands for.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use autodiff_source::visit::{self, Visit};
use proc_macro2::{LineColumn, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::{Expr, ExprClosure, Ident};

use super::stream;
use super::value::Value;
use crate::ir::{Ty, VarId};
use crate::lower::syntax::forms::{root, variable_name};
use crate::lower::syntax::hygiene::{have_one_context, is_generated, is_transparent, is_written};
use crate::lower::syntax::uses::Uses;

/// A persistent list, so that a closure can keep the scope that it was written in.
#[derive(Clone, Default)]
pub struct Scope {
    innermost: Option<Rc<Entry>>,
    /// Code by which rustc confirms what a name means, such as one of namesakes from different macros.
    confirmations: Rc<RefCell<BTreeMap<String, TokenStream>>>,
}

struct Entry {
    name: Ident,
    /// Comparing identifiers would print both each time.
    text: String,
    binding: Binding,
    outer: Option<Rc<Entry>>,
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
}

/// What the `let` at `site` gives its variable.
pub fn initial_value<'a>(body: &'a syn::Block, site: &Site) -> Option<&'a Expr> {
    struct Find<'a, 's>(&'s Site, Option<&'a Expr>);
    impl<'a> Visit<'a> for Find<'a, '_> {
        fn visit_local(&mut self, local: &'a syn::Local) {
            let pattern = match &local.pat {
                syn::Pat::Type(typed) => &*typed.pat,
                other => other,
            };
            if matches!(pattern, syn::Pat::Ident(binder) if Site::of(&binder.ident) == *self.0) {
                self.1 = local.init.as_ref().map(|init| &*init.expr);
            }
            visit::visit_local(self, local);
        }
    }
    let mut find = Find(site, None);
    find.visit_block(body);
    find.1
}

impl Scope {
    pub fn bind(&mut self, name: &Ident, binding: Binding) {
        self.innermost = Some(Rc::new(Entry {
            name: name.clone(),
            text: name.unraw().to_string(),
            binding,
            outer: self.innermost.take(),
        }));
    }

    pub fn get(&self, name: &Ident) -> Option<&Binding> {
        let text = name.unraw().to_string();
        let namesakes = || self.entries().filter(|entry| entry.text == text);
        let is_near = |entry: &&Entry| have_one_context(&entry.name, name);
        let innermost = namesakes().next()?;
        if is_near(&innermost) {
            return Some(&innermost.binding);
        }
        if is_generated(name) || text == "self" || matches!(innermost.binding, Binding::Constant(_))
        {
            return Some(&namesakes().find(is_near).unwrap_or(innermost).binding);
        }

        // `macro_rules!` keeps its own variables apart from its caller's.
        let is_seen =
            |entry: &&Entry| is_near(entry) || is_transparent(&entry.name) || is_transparent(name);
        let may_be_made = !is_written(name) || !is_written(&innermost.name);
        let chosen = namesakes()
            .position(|entry| is_seen(&entry))
            .or(may_be_made.then_some(0));
        let names: Vec<_> = namesakes().map(|entry| &entry.name).collect();
        self.confirm(name, &names, chosen);
        Some(&namesakes().nth(chosen?)?.binding)
    }

    /// Declares the `namesakes` again, outermost first, so that `name` has one type only if it means the `chosen`.
    fn confirm(&self, name: &Ident, namesakes: &[&Ident], chosen: Option<usize>) {
        let value = |is_it: bool| match is_it {
            true => quote!(__rt::Meant),
            false => quote!(__rt::NotMeant),
        };
        let values = (0..namesakes.len())
            .rev()
            .map(|at| value(chosen == Some(at)));
        let (item, outermost_first) = (value(chosen.is_none()), namesakes.iter().rev());
        let check = quote_spanned!(name.span()=> __rt::is_meant(#name()););
        let code = quote! {
            const _: fn() = || {
                fn #name() -> #item { #item }
                #(let #outermost_first = || #values;)*
                #check
            };
        };
        let spans: Vec<_> = namesakes
            .iter()
            .chain([&name])
            .map(|it| it.span())
            .collect();
        self.confirm_once(format!("{name}{spans:?}"), code);
    }

    /// Adds an item to the body, in place of any other that confirms the `same`.
    pub fn confirm_once(&self, same: String, item: TokenStream) {
        self.confirmations.borrow_mut().insert(same, item);
    }

    pub fn confirmations(&self) -> TokenStream {
        self.confirmations.borrow().values().cloned().collect()
    }

    pub fn variable(&self, name: &Ident) -> Option<&Rc<Variable>> {
        match self.get(name)? {
            Binding::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// What `expr` stands for, if it is a lone name.
    pub fn binding_of(&self, expr: &Expr) -> Option<&Binding> {
        self.get(variable_name(expr)?)
    }

    pub fn variable_of(&self, expr: &Expr) -> Option<&Rc<Variable>> {
        self.variable(variable_name(expr)?)
    }

    /// The variable that a place starts from.
    pub fn root_of(&self, place: &Expr) -> Option<&Rc<Variable>> {
        self.variable(root(place)?)
    }

    /// The names of the variables, hidden ones too.
    pub fn variable_names(&self) -> impl Iterator<Item = &Ident> {
        let variables = self
            .entries()
            .filter(|it| matches!(it.binding, Binding::Variable(_)));
        variables.map(|it| &it.name)
    }

    fn entries(&self) -> impl Iterator<Item = &Entry> {
        std::iter::successors(self.innermost.as_deref(), |entry| entry.outer.as_deref())
    }

    /// The same names, with some of them standing for something else.
    pub fn mapped(&self, replace: &impl Fn(&Binding) -> Binding) -> Scope {
        let mut mapped = Scope {
            innermost: None,
            ..self.clone()
        };
        for entry in self.entries().collect::<Vec<_>>().into_iter().rev() {
            mapped.bind(&entry.name, replace(&entry.binding));
        }
        mapped
    }
}

/// A closure literal or the path of a function, with the scope that it was written in.
pub struct Closure {
    pub expr: Expr,
    pub scope: Scope,
    /// Whether it is a `move` closure that changes its own copies of what it captures.
    pub has_state: bool,
}

pub type Stream = stream::Stream<Rc<Closure>>;
pub type Item = stream::Item<Rc<Closure>>;
pub type Stage = stream::Stage<Rc<Closure>>;

impl Closure {
    pub fn literal(&self) -> Option<&ExprClosure> {
        if let Expr::Closure(literal) = &self.expr {
            Some(literal)
        } else {
            None
        }
    }

    /// Whether all that it changes is its own, so that a copy of it leaves the original as it is.
    pub fn owns_its_state(&self) -> bool {
        let is_own = |binding: &Binding| match binding {
            Binding::Closure(inner) => {
                inner.owns_its_state() || !inner.scope.may_write(&inner.expr)
            }
            _ => true,
        };
        self.has_state
            && self
                .scope
                .resolve(&Uses::of(&self.expr).names)
                .iter()
                .all(is_own)
    }

    /// What it mentions, with inlined closures replaced by what they mention.
    pub fn captures(&self) -> Vec<Binding> {
        let names = Uses::of(&self.expr).names;
        let expand = |binding: &Binding| match binding {
            Binding::Closure(inner) => inner.captures(),
            other => vec![other.clone()],
        };
        names
            .iter()
            .filter_map(|name| self.scope.get(name))
            .flat_map(expand)
            .collect()
    }
}

impl From<Value> for Binding {
    fn from(value: Value) -> Binding {
        Binding::Operand(Rc::new(value))
    }
}

impl From<Rc<Closure>> for Binding {
    fn from(closure: Rc<Closure>) -> Binding {
        Binding::Closure(closure)
    }
}

impl From<Stream> for Binding {
    fn from(stream: Stream) -> Binding {
        Binding::Stream(Rc::new(stream))
    }
}
