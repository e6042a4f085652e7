//! Names as types, which is the only form in which rustc can print them in a trait error.

use std::collections::BTreeMap;

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

use crate::library_path::runtime;
use crate::signature::uncertain::Uncertain;
use crate::signature::{OwnerKind, Signature};

/// How many letters `Named` has room for.
const MAX_LETTERS: usize = 12;

/// Declares the markers that [`parameter`] and [`function`] refer to, and the answers about
/// uncertain types.
pub fn declare<'a>(signatures: impl IntoIterator<Item = &'a Signature>) -> TokenStream {
    let mut markers = BTreeMap::new();
    let mut answers = TokenStream::new();
    for signature in signatures {
        answers.extend(signature.uncertain.iter().map(Uncertain::declare));
        let constants = signature
            .params
            .iter()
            .filter(|param| !param.is_differentiated());
        for name in constants.map(|param| &param.name).chain([&signature.name]) {
            markers.insert(name.to_string(), marker(name));
        }
    }
    let markers = markers.values();
    quote! {
        #answers
        mod signature_names {
            #(pub enum #markers {})*
        }
    }
}

pub fn parameter(signature: &Signature, position: usize) -> TokenStream {
    let rt = runtime();
    // A trait and its impls must agree on the type, but need not agree on the name.
    let ordinal = position + 1;
    name_type(signature, &signature.params[position].name)
        .unwrap_or_else(|| quote!(#rt::entry_points::Parameter<#ordinal>))
}

pub fn function(signature: &Signature) -> TokenStream {
    if signature.owner.kind == OwnerKind::Module {
        return quote!(Self);
    }
    name_type(signature, &signature.name).unwrap_or_else(|| spelled(&signature.name))
}

fn name_type(signature: &Signature, name: &Ident) -> Option<TokenStream> {
    match signature.owner.kind {
        OwnerKind::Module | OwnerKind::Impl => {
            let marker = marker(name);
            Some(quote!(signature_names::#marker))
        }
        // There is nowhere to declare a marker.
        OwnerKind::Unseen => Some(spelled(name)),
        OwnerKind::Trait | OwnerKind::TraitImpl => None,
    }
}

fn marker(name: &Ident) -> Ident {
    let mut marker = if name == "self" {
        Ident::new("self_", name.span())
    } else {
        name.clone()
    };
    marker.set_span(Span::call_site());
    marker
}

fn spelled(name: &Ident) -> TokenStream {
    let rt = runtime();
    let name = name.to_string();
    let letters = name.chars().take(MAX_LETTERS);
    quote!(#rt::entry_points::Named<#(#letters),*>)
}
