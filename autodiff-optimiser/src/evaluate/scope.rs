//! What each name in a body stands for.

use std::rc::Rc;

use syn::{Block, Item, Stmt};

use super::types::TypeId;
use super::value::Place;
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
    /// A glob inside a body, which may hide any name from further out.
    Glob(Vec<String>),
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

    /// Whether an enclosing body has a glob, which hides the module's names.
    pub fn has_own_glob(&self) -> bool {
        self.links()
            .any(|link| matches!(link.binding, Binding::Glob(_)))
    }

    /// The scope that the item of this name was declared in.
    pub fn of_item(&self, name: &str) -> Scope<'a> {
        let mut link = &self.innermost;
        let mut first_of_block = None;
        while let Some(own) = link {
            let is_item = matches!(
                own.binding,
                Binding::Item(_) | Binding::Import(_) | Binding::Glob(_)
            );
            first_of_block = first_of_block
                .filter(|_| is_item)
                .or(is_item.then_some(link));
            if own.name == name {
                break;
            }
            link = &own.outer;
        }
        Scope {
            module: self.module,
            innermost: first_of_block.unwrap_or(link).clone(),
        }
    }

    pub fn globs(&self) -> impl Iterator<Item = &[String]> {
        let local = self.links().filter_map(|link| match &link.binding {
            Binding::Glob(path) => Some(path),
            _ => None,
        });
        local.chain(&self.module.imports.globs).map(Vec::as_slice)
    }

    /// Binds the items of a block. Returns whether they are all of kinds that can be followed.
    pub fn bind_items(&mut self, block: &'a Block) -> bool {
        let mut imports = Imports::default();
        for stmt in &block.stmts {
            match stmt {
                Stmt::Item(item @ Item::Const(constant)) => {
                    self.bind(&constant.ident, Binding::Item(item))
                }
                Stmt::Item(item @ Item::Fn(function)) => {
                    self.bind(&function.sig.ident, Binding::Item(item))
                }
                Stmt::Item(Item::Use(item)) => imports.add(item),
                Stmt::Item(_) => return false,
                _ => {}
            }
        }
        imports
            .names
            .into_iter()
            .for_each(|(name, path)| self.bind(&name, Binding::Import(path)));
        let is_harmless = imports
            .globs
            .iter()
            .all(|path| path.last().is_some_and(|last| last == "consts"));
        imports
            .globs
            .into_iter()
            .for_each(|path| self.bind(&"*", Binding::Glob(path)));
        is_harmless
    }
}
