//! What is known of type parameters: their own bounds, and those that the crate's traits imply.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Generics, PathSegment, TraitItem, Type, TypeParamBound, WherePredicate, parse_quote};

use super::types;
use crate::neighbours;

/// Ends a cycle, which rustc will report.
const MAX_DEPTH: usize = 8;

#[derive(Clone)]
pub struct Bound {
    pub on: Type,
    /// The trait, with its arguments.
    pub by: PathSegment,
}

pub fn bounds(scopes: &[&Generics]) -> Vec<Bound> {
    let mut found = Vec::new();
    for generics in scopes {
        for syn::TypeParam { ident, bounds, .. } in generics.type_params() {
            bounds
                .iter()
                .for_each(|bound| add(&parse_quote!(#ident), bound, 0, &mut found));
        }
        for predicate in generics.where_clause.iter().flat_map(|it| &it.predicates) {
            if let WherePredicate::Type(own) = predicate {
                own.bounds
                    .iter()
                    .for_each(|bound| add(&own.bounded_ty, bound, 0, &mut found));
            }
        }
    }
    found
}

fn add(on: &Type, bound: &TypeParamBound, depth: usize, found: &mut Vec<Bound>) {
    let TypeParamBound::Trait(bound) = bound else {
        return;
    };
    let Some(by) = bound.path.segments.last() else {
        return;
    };
    found.push(Bound {
        on: on.clone(),
        by: by.clone(),
    });
    let declaration = neighbours::trait_named(&by.ident);
    let Some(declaration) =
        declaration.filter(|it| it.generics.params.is_empty() && depth < MAX_DEPTH)
    else {
        return;
    };
    let mut inherit = |bounded: &Type, bound: &TypeParamBound| {
        if let Ok(bound) = syn::parse2(with_self(bound.to_token_stream(), on)) {
            add(bounded, &bound, depth + 1, found);
        }
    };
    declaration
        .supertraits
        .iter()
        .for_each(|bound| inherit(on, bound));
    for item in &declaration.items {
        if let (TraitItem::Type(associated), Some(owner)) = (item, types::ident(on)) {
            let name = &associated.ident;
            associated
                .bounds
                .iter()
                .for_each(|bound| inherit(&parse_quote!(#owner::#name), bound));
        }
    }
}

fn with_self(tokens: TokenStream, ty: &Type) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(word) if word == "Self" => quote!(#ty),
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), with_self(group.stream(), ty)).into_token_stream()
        }
        other => other.into(),
    };
    tokens.into_iter().map(replace).collect()
}
