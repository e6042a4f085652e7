//! Gives `value.iter()` and its like their [second name](crate::second_names), where the text shows
//! the receiver to be of a type that has its own.

use autodiff_source::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Ident, Member, Pat, Type};

use crate::known::Fact;
use crate::neighbours;
use crate::second_names::SecondName;
use crate::signature::{Signature, types};

/// `None` if there is no such call.
pub fn rename(signature: &Signature, body: &Block) -> Option<Block> {
    if !neighbours::has_own_iterators() {
        return None;
    }
    let mut renamer = Renamer {
        signature,
        variables: Vec::new(),
        has_renamed: false,
    };
    for param in &signature.params {
        let ty = renamer.name_of(&param.ty);
        renamer.variables.push((param.name.clone(), ty));
    }
    let mut body = body.clone();
    renamer.visit_block_mut(&mut body);
    renamer.has_renamed.then_some(body)
}

struct Renamer<'a> {
    signature: &'a Signature,
    /// Each with the name of its type, if that shows. The innermost is last.
    variables: Vec<(Ident, Option<Ident>)>,
    has_renamed: bool,
}

impl Renamer<'_> {
    fn name_of(&self, ty: &Type) -> Option<Ident> {
        let ty = self.signature.without_self(types::referent(ty));
        types::last_segment(&ty).map(|last| last.ident.clone())
    }

    fn type_of(&self, expr: &Expr) -> Option<Ident> {
        let named = |segment: &syn::PathSegment| self.name_of(&syn::parse_quote!(#segment));
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. }) => self.type_of(expr),
            Expr::Struct(literal) => named(literal.path.segments.last()?),
            // `Type::new(..)` or `Type(..)`
            Expr::Call(call) if let Expr::Path(function) = &*call.func => {
                named(function.path.segments.iter().rev().take(2).next_back()?)
            }
            Expr::Path(variable) => {
                let mut innermost_first = self.variables.iter().rev();
                let found = innermost_first.find(|(name, _)| variable.path.is_ident(name));
                found?.1.clone()
            }
            _ => None,
        }
    }
}

impl VisitMut for Renamer<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        let outer = self.variables.len();
        visit_mut::visit_block_mut(self, block);
        self.variables.truncate(outer);
    }

    fn visit_local_mut(&mut self, local: &mut syn::Local) {
        if let Some(init) = &mut local.init {
            self.visit_local_init_mut(init);
        }
        match &mut local.pat {
            Pat::Ident(binder) => {
                let ty = local.init.as_ref().and_then(|it| self.type_of(&it.expr));
                self.variables.push((binder.ident.clone(), ty));
            }
            other => self.visit_pat_mut(other),
        }
    }

    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        match pattern {
            Pat::Type(typed) if let Pat::Ident(binder) = &*typed.pat => {
                let ty = self.name_of(&typed.ty);
                self.variables.push((binder.ident.clone(), ty));
            }
            Pat::Ident(binder) => self.variables.push((binder.ident.clone(), None)),
            _ => visit_mut::visit_pat_mut(self, pattern),
        }
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        visit_mut::visit_expr_method_call_mut(self, call);
        if !Fact::Source.holds_for(&call.method) {
            return;
        }
        let owners = neighbours::iterator_owners(&call.method);
        let is_own = match &*call.receiver {
            Expr::Field(field) if let Member::Named(name) = &field.member => {
                neighbours::is_field_of_type(name, &owners)
            }
            other => self.type_of(other).is_some_and(|it| owners.contains(&it)),
        };
        if is_own {
            call.method = SecondName::OwnIterator.after(&call.method);
            self.has_renamed = true;
        }
    }

    fn visit_item_mut(&mut self, _: &mut syn::Item) {}
}
