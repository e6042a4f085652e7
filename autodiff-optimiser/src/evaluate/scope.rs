//! What each name in a body stands for.

use std::rc::Rc;

use syn::{Block, Item, Stmt};

use super::captures::ClosureId;
use super::names::{FLOAT_CONSTANTS, Namespace};
use super::types::TypeId;
use super::value::Place;
use crate::among;
use crate::source::{Imports, Module};

/// A persistent list, so that a closure can keep the scope that it was written in.
#[derive(Clone)]
pub struct Scope<'a> {
    pub module: &'a Module,
    innermost: Option<Rc<Link<'a>>>,
}

struct Link<'a> {
    name: String,
    binding: Binding<'a>,
    outer: Option<Rc<Link<'a>>>,
}

#[derive(Clone)]
pub enum Binding<'a> {
    Variable(Place<'a>),
    TypeParameter(TypeId),
    /// What `Self` is.
    Type(&'a syn::Type),
    /// The position of a block among the evaluator's.
    Label(usize),
    Item(&'a Item),
    Import(Vec<String>),
    /// A glob of std's constants.
    Glob(Vec<String>),
    /// What lies further out is captured by this closure.
    Closure(ClosureId),
    /// Follows the items of a block, which all see each other.
    EndOfItems,
}

impl<'a> Scope<'a> {
    pub fn of(module: &'a Module) -> Self {
        Scope {
            module,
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

    pub fn has_imports(&self) -> bool {
        self.links()
            .any(|link| matches!(link.binding, Binding::Import(_)))
    }

    /// What a name that is no variable stands for, if an enclosing body says.
    pub fn find(&self, name: &str, namespace: Namespace) -> Option<&Binding<'a>> {
        let is_value = namespace == Namespace::Values;
        let is_it = |link: &&Link| match link.binding {
            Binding::Glob(_) => is_value && among(name, FLOAT_CONSTANTS),
            Binding::Variable(_) | Binding::Item(_) => is_value && link.name == name,
            Binding::TypeParameter(_) => !is_value && link.name == name,
            _ => link.name == name,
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
            module: self.module,
            innermost: blocks.last().cloned(),
        }
    }

    /// Binds the items of a block. Returns whether they are all of kinds that can be followed.
    pub fn bind_items(&mut self, block: &'a Block) -> bool {
        let (outer, mut imports) = (self.clone(), Imports::default());
        for stmt in &block.stmts {
            if let Stmt::Item(Item::Use(item)) = stmt {
                imports.add(item);
            }
        }
        for path in imports.globs {
            if !matches!(&path[..], [root, _, last] if among(root, "std core") && last == "consts")
            {
                return false;
            }
            self.bind(&"*", Binding::Glob(path));
        }
        for (name, path) in &imports.names {
            // An import that begins with a name of a body is not followed.
            let is_imported = imports.names.iter().any(|(own, _)| *own == path[0]);
            if is_imported || self.get(&path[0]).is_some() || declares(block, &path[0]) {
                return false;
            }
            self.bind(name, Binding::Import(path.clone()));
        }
        for stmt in &block.stmts {
            match stmt {
                Stmt::Item(item) if let Some(name) = name_of(item) => {
                    self.bind(name, Binding::Item(item))
                }
                Stmt::Item(Item::Use(_)) => {}
                Stmt::Item(_) => return false,
                _ => {}
            }
        }
        if !self.is_same(&outer) {
            self.bind(&"", Binding::EndOfItems);
        }
        true
    }
}

/// Of a constant or a function.
fn name_of(item: &Item) -> Option<&syn::Ident> {
    match item {
        Item::Const(constant) => Some(&constant.ident),
        Item::Fn(function) => Some(&function.sig.ident),
        _ => None,
    }
}

fn declares(block: &Block, name: &str) -> bool {
    let is_it = |stmt: &Stmt| matches!(stmt, Stmt::Item(item) if name_of(item).is_some_and(|own| own == name));
    block.stmts.iter().any(is_it)
}
