//! `#[differentiate]` on a trait.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{ItemTrait, TraitItem, Visibility};

use super::sibling::Siblings;
use super::{Errors, function, getter, guards};
use crate::signature::{Options, Owner, OwnerKind};

pub fn expand(mut declaration: ItemTrait, options: &Options, errors: &mut Errors) -> TokenStream {
    let owner = Owner {
        kind: OwnerKind::Trait,
        generics: declaration.generics.clone(),
        self_ty: None,
    };
    let required = guards::annotated_impl_member();
    let mut members = quote!(#required;);
    for item in &mut declaration.items {
        let TraitItem::Fn(method) = item else {
            continue;
        };
        let Some(options) = errors.check(options.for_method(&mut method.attrs)) else {
            continue;
        };
        if options.skip {
            members.extend(guards::skipped_member(&method.sig.ident, &method.attrs));
        } else if let Some(signature) = function::signature(&method.sig, &options, &owner, errors) {
            members.extend(getter::rival_member(&signature));
            let mut siblings = Siblings::new(signature, &method.attrs, Visibility::Inherited);
            members.extend(match &method.default {
                Some(block) => siblings.define(block, errors),
                None => siblings.declare(),
            });
        }
    }
    declaration.items.push(TraitItem::Verbatim(members));
    declaration.into_token_stream()
}
