//! `#[cfg]` inside a body. A macro cannot evaluate one, so the item is written out twice, with and
//! without what the attribute marks, and rustc drops one copy before it expands the other.

use autodiff_source::visit_mut::{self, VisitMut};
use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Item, punctuated::Punctuated};

/// Both copies of `item` under `attribute`, if one of its bodies has a `#[cfg]`.
pub fn split(item: &Item, attribute: &TokenStream) -> Option<TokenStream> {
    let resolve = |condition, holds| {
        let (mut item, mut resolver) = (item.clone(), Resolver { condition, holds });
        resolver.visit_item_mut(&mut item);
        Some((item, resolver.condition?))
    };
    let (with, condition) = resolve(None, true)?;
    let (without, condition) = resolve(Some(condition), false)?;
    Some(quote!(#[cfg(#condition)] #attribute #with #[cfg(not(#condition))] #attribute #without))
}

struct Resolver {
    /// The first one that was met.
    condition: Option<TokenStream>,
    holds: bool,
}

impl Resolver {
    /// The tokens of `node` without the attribute, if it has the one being resolved.
    fn unmarked(&mut self, node: &impl ToTokens) -> Option<TokenStream> {
        let mut tokens: Vec<TokenTree> = node.to_token_stream().into_iter().collect();
        let is_attribute = |pair: &&[TokenTree]| match pair {
            [TokenTree::Punct(mark), TokenTree::Group(_)] => mark.as_char() == '#',
            _ => false,
        };
        let position = tokens.chunks(2).take_while(is_attribute).position(|pair| {
            condition_of(&pair[1]).is_some_and(|found| {
                self.condition.get_or_insert(found.clone()).to_string() == found.to_string()
            })
        })?;
        tokens.drain(2 * position..2 * position + 2);
        Some(tokens.into_iter().collect())
    }

    fn resolve<T: ToTokens>(
        &mut self,
        node: T,
        parse: impl Fn(TokenStream) -> Option<T>,
    ) -> Option<T> {
        match self.unmarked(&node) {
            Some(tokens) if self.holds => parse(tokens),
            Some(_) => None,
            None => Some(node),
        }
    }

    fn resolve_list<T: ToTokens + syn::parse::Parse, P: Default>(
        &mut self,
        list: &mut Punctuated<T, P>,
    ) {
        *list = std::mem::take(list)
            .into_iter()
            .filter_map(|node| self.resolve(node, |tokens| syn::parse2(tokens).ok()))
            .collect();
    }
}

fn condition_of(attribute: &TokenTree) -> Option<TokenStream> {
    let TokenTree::Group(attribute) = attribute else {
        return None;
    };
    match &attribute.stream().into_iter().collect::<Vec<_>>()[..] {
        [TokenTree::Ident(name), TokenTree::Group(condition)]
            if name == "cfg" && condition.delimiter() == Delimiter::Parenthesis =>
        {
            Some(condition.stream())
        }
        _ => None,
    }
}

impl VisitMut for Resolver {
    fn visit_block_mut(&mut self, block: &mut syn::Block) {
        let parse = |tokens| {
            syn::parse::Parser::parse2(syn::Block::parse_within, tokens)
                .ok()?
                .pop()
        };
        block.stmts = block
            .stmts
            .drain(..)
            .filter_map(|stmt| self.resolve(stmt, parse))
            .collect();
        visit_mut::visit_block_mut(self, block);
    }

    fn visit_expr_match_mut(&mut self, choice: &mut syn::ExprMatch) {
        choice.arms = choice
            .arms
            .drain(..)
            .filter_map(|arm| self.resolve(arm, |tokens| syn::parse2(tokens).ok()))
            .collect();
        visit_mut::visit_expr_match_mut(self, choice);
    }

    fn visit_expr_struct_mut(&mut self, literal: &mut syn::ExprStruct) {
        let has_comma = literal.fields.trailing_punct();
        self.resolve_list(&mut literal.fields);
        if has_comma && !literal.fields.empty_or_trailing() {
            literal.fields.push_punct(Default::default());
        }
        visit_mut::visit_expr_struct_mut(self, literal);
    }

    fn visit_expr_array_mut(&mut self, array: &mut syn::ExprArray) {
        self.resolve_list(&mut array.elems);
        visit_mut::visit_expr_array_mut(self, array);
    }

    fn visit_expr_mut(&mut self, expr: &mut syn::Expr) {
        let list = match expr {
            syn::Expr::Call(call) => Some(&mut call.args),
            syn::Expr::MethodCall(call) => Some(&mut call.args),
            syn::Expr::Tuple(tuple) => Some(&mut tuple.elems),
            _ => None,
        };
        list.into_iter().for_each(|list| self.resolve_list(list));
        visit_mut::visit_expr_mut(self, expr);
    }

    fn visit_macro_mut(&mut self, call: &mut syn::Macro) {
        let contents = &call.tokens;
        if call
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident == "vec")
            && let Ok(mut array) = syn::parse2(quote!([#contents]))
        {
            self.visit_expr_array_mut(&mut array);
            call.tokens = array.elems.into_token_stream();
        }
    }
}
