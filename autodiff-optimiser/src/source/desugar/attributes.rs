//! Finding the attributes that may change an item.

use autodiff_source::visit_mut::VisitMut;
use proc_macro2::{TokenStream, TokenTree};
use syn::{Attribute, Block, Expr, Macro};

use super::{as_block, unsupported};
use crate::source::attributes::is_inert;

/// Keeps a method's attributes from spoiling the others of its impl.
pub fn set_apart(member: &mut syn::ImplItem) {
    if let syn::ImplItem::Fn(method) = member
        && !method.attrs.iter().all(is_inert)
    {
        method.attrs.clear();
        method.block = as_block(unsupported("a method whose attribute may change it"));
    }
}

#[derive(Default)]
pub struct Attributes {
    pub may_act: bool,
}

impl VisitMut for Attributes {
    fn visit_attribute_mut(&mut self, attribute: &mut Attribute) {
        self.may_act |= !is_inert(attribute);
    }

    fn visit_macro_mut(&mut self, call: &mut Macro) {
        self.may_act |= has_attribute_mark(call.tokens.clone());
    }
}

fn has_attribute_mark(tokens: TokenStream) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => has_attribute_mark(group.stream()),
        TokenTree::Punct(mark) => mark.as_char() == '#',
        _ => false,
    })
}

pub struct OutsideBodies<'a>(pub &'a mut Attributes);

impl VisitMut for OutsideBodies<'_> {
    fn visit_block_mut(&mut self, _: &mut Block) {}

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.0.visit_expr_mut(expr);
    }
}
