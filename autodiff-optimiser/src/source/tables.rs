//! Copies of the tables that are private to another module, so that generated code can read them.

use std::cell::Cell;

use autodiff_source::visit_mut::{self, VisitMut};
use quote::{ToTokens, format_ident};
use syn::{Expr, Item, Type};

use super::{Crate, Definition, Entry, Kind, ModuleId, Namespace, names_of};
use crate::ir::Scalar;

/// How many mentions of other private items one copy may spell out.
const MAX_EXPANSIONS: usize = 200;

impl Crate {
    /// An expression for the value of a constant or a static, in a member of a type of `viewer`. It may
    /// need an associated constant, which comes second.
    pub fn readable(
        &self,
        entry: &'static Entry,
        viewer: ModuleId,
    ) -> Option<(String, Option<String>)> {
        self.path_to(entry, viewer)
            .map(|path| (path, None))
            .or_else(|| {
                let (ty, value) = self.copied(entry, viewer, &Cell::new(MAX_EXPANSIONS))?;
                let name = format_ident!("__TABLE{}", entry.id);
                let copy = quote::quote!(const #name: &'static #ty = &{ const __OWN: #ty = #value; __OWN };);
                Some((format!("(*Self::{name})"), Some(copy.to_string())))
            })
    }

    fn copied(
        &self,
        entry: &'static Entry,
        viewer: ModuleId,
        budget: &Cell<usize>,
    ) -> Option<(Type, Expr)> {
        let (mut ty, mut value) = match syn::parse2(entry.stream()).ok()? {
            Item::Const(item) => (*item.ty, *item.expr),
            Item::Static(item) if matches!(item.mutability, syn::StaticMutability::None) => {
                (*item.ty, *item.expr)
            }
            _ => return None,
        };
        let mut mover = Mover {
            source: self,
            home: viewer,
            viewer,
            budget,
            is_whole: true,
        }
        .inside(entry)?;
        mover.visit_type_mut(&mut ty);
        mover.visit_expr_mut(&mut value);
        mover.is_whole.then_some((ty, value))
    }
}

/// Rewrites data so that it means in `viewer` what it did at `home`.
struct Mover<'s> {
    source: &'s Crate,
    home: ModuleId,
    viewer: ModuleId,
    budget: &'s Cell<usize>,
    is_whole: bool,
}

impl Mover<'_> {
    /// For the text of another item.
    fn inside(&self, entry: &Entry) -> Option<Self> {
        self.budget.set(self.budget.get().checked_sub(1)?);
        Some(Mover {
            home: entry.module,
            is_whole: true,
            ..*self
        })
    }

    fn moved_type(&mut self, path: &syn::Path) -> Option<Type> {
        let names = names_of(path);
        match self
            .source
            .resolve(self.home, &names, Namespace::Types)
            .ok()?
        {
            None if Scalar::named(&names[0]).is_some() => {
                syn::parse_str(&format!("::core::primitive::{}", names[0])).ok()
            }
            Some(Definition::Item(entry))
                if let Item::Type(mut alias) = syn::parse2(entry.stream()).ok()?
                    && alias.generics.params.is_empty() =>
            {
                let mut inner = self.inside(entry)?;
                inner.visit_type_mut(&mut alias.ty);
                inner.is_whole.then_some(*alias.ty)
            }
            _ => self
                .moved_struct(path)
                .and_then(|path| syn::parse2(path.into_token_stream()).ok()),
        }
    }

    /// One that `viewer` can build, and that holds only data: a cell could not be copied.
    fn moved_struct(&self, path: &syn::Path) -> Option<syn::Path> {
        let Definition::Item(entry) = self
            .source
            .resolve(self.home, &names_of(path), Namespace::Types)
            .ok()??
        else {
            return None;
        };
        let Item::Struct(item) = self.source.item(entry)? else {
            return None;
        };
        let is_visible = |field: &syn::Field| {
            self.source
                .is_visible(&field.vis, entry.module, self.viewer)
                == Some(true)
        };
        let is_data = |field: &syn::Field| {
            let mut inner = self.inside(entry)?;
            inner.visit_type_mut(&mut field.ty.clone());
            inner.is_whole.then_some(())
        };
        let budget = self.budget.get();
        let is_open = item.generics.params.is_empty()
            && item
                .fields
                .iter()
                .all(|field| is_visible(field) && is_data(field).is_some());
        // A table may name its struct in every row.
        self.budget.set(if is_open { budget } else { 0 });
        syn::parse_str(
            &self
                .source
                .path_to(entry, self.viewer)
                .filter(|_| is_open)?,
        )
        .ok()
    }

    fn moved_value(&self, path: &syn::Path) -> Option<Expr> {
        let code = match self
            .source
            .resolve(self.home, &names_of(path), Namespace::Values)
            .ok()??
        {
            Definition::Item(entry) if entry.kind == Kind::Struct => {
                self.moved_struct(path)?.into_token_stream().to_string()
            }
            Definition::Item(entry) => self.source.path_to(entry, self.viewer).or_else(|| {
                let (ty, value) = self.source.copied(entry, self.viewer, self.budget)?;
                Some(quote::quote!(const { const __OWN: #ty = #value; __OWN }).to_string())
            })?,
            // A module of std does not hide the primitive type of its name.
            Definition::Foreign(ref path)
                if let [_, number, name] = &path[..]
                    && Scalar::named(number).is_some() =>
            {
                format!("::core::primitive::{number}::{name}")
            }
            Definition::Foreign(path) => format!("::{}", path.join("::")),
            _ => return None,
        };
        syn::parse_str(&code).ok()
    }
}

impl VisitMut for Mover<'_> {
    fn visit_attribute_mut(&mut self, _: &mut syn::Attribute) {
        self.is_whole = false;
    }

    fn visit_path_arguments_mut(&mut self, arguments: &mut syn::PathArguments) {
        self.is_whole &= arguments.is_none();
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        match ty {
            Type::Path(path)
                if path.qself.is_none()
                    && let Some(moved) = self.moved_type(&path.path) =>
            {
                visit_mut::visit_path_mut(self, &mut path.path);
                *ty = moved;
            }
            Type::Array(_)
            | Type::Slice(_)
            | Type::Tuple(_)
            | Type::Reference(_)
            | Type::Paren(_) => visit_mut::visit_type_mut(self, ty),
            _ => self.is_whole = false,
        }
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        use Expr::*;
        match expr {
            Path(path)
                if path.qself.is_none()
                    && let Some(moved) = self.moved_value(&path.path) =>
            {
                visit_mut::visit_expr_path_mut(self, path);
                *expr = moved;
            }
            Struct(literal) if let Some(moved) = self.moved_struct(&literal.path) => {
                visit_mut::visit_expr_struct_mut(self, literal);
                literal.path = moved;
            }
            Lit(_) | Array(_) | Tuple(_) | Repeat(_) | Reference(_) | Unary(_) | Binary(_)
            | Cast(_) | Paren(_) | Call(_) | Index(_) => visit_mut::visit_expr_mut(self, expr),
            _ => self.is_whole = false,
        }
    }
}
