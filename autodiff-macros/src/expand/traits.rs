//! `#[differentiate]` on a trait.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, ItemTrait, TraitItem, TraitItemFn, Visibility, parse_quote};

use super::sibling::Siblings;
use super::{Errors, bounds, getter, guards, objects, receiver};
use crate::compile::compile;
use crate::neighbours;
use crate::signature::{Options, Owner, OwnerKind, Receiver, Signature, implied, types};

pub fn expand(mut declaration: ItemTrait, options: &Options, errors: &mut Errors) -> TokenStream {
    let owner = Owner {
        kind: OwnerKind::Trait,
        generics: declaration.generics.clone(),
        self_ty: None,
        is_for_slices: neighbours::is_for_slices(&declaration.ident),
    };
    let is_object = neighbours::is_object(&declaration);
    let (mut members, guard) = guards::against_plain_impls(&declaration, &owner, is_object);
    let mut methods = Vec::new();
    for item in &mut declaration.items {
        let TraitItem::Fn(method) = item else {
            continue;
        };
        let Some(options) = errors.check(options.for_method(&mut method.attrs)) else {
            continue;
        };
        if options.skip {
            members.extend(guards::skipped_member(
                &method.sig.ident,
                &method.attrs,
                &owner,
            ));
        } else if let Some(signature) = super::read_signature(&method.sig, &options, &owner, errors)
        {
            methods.push((signature, method.clone()));
        }
    }
    pass_receivers_on(&mut methods);
    let beside = is_object.then(|| objects::expand(&mut declaration, &methods));
    let refusals = TokenStream::from_iter(
        methods
            .iter()
            .map(|(signature, _)| guards::on_plain_implementors(&declaration, signature)),
    );
    for (mut signature, method) in methods {
        members.extend(getter::rival_member(&signature));
        if method.default.is_some() {
            signature.bounds.extend(bounds_on_self(&declaration.ident));
        }
        let mut siblings = Siblings::new(signature, &method.attrs, Visibility::Inherited);
        siblings.guard = guard.clone();
        members.extend(match &method.default {
            Some(block) => siblings.define(block, errors),
            None => siblings.declare(),
        });
    }
    members.extend(erasure(&declaration.ident));
    declaration.items.push(TraitItem::Verbatim(members));
    quote!(#declaration #beside #refusals)
}

/// By this the fast path finds out an object's type.
fn erasure(name: &Ident) -> TokenStream {
    let (rt, method) = (
        crate::library_path::runtime(),
        quote::format_ident!("__erased_{name}"),
    );
    quote! {
        #[cfg(not(debug_assertions))] #[doc(hidden)] #[allow(non_snake_case, dead_code)]
        fn #method(&self) -> #rt::fast::AnyRef<'_> { #rt::fast::AnyRef::new(self) }
    }
}

fn bounds_on_self(name: &Ident) -> Vec<implied::Bound> {
    let generics = syn::Generics {
        where_clause: Some(parse_quote!(where Self: #name)),
        ..Default::default()
    };
    implied::bounds(&[&generics])
}

/// Finds the methods that need no `Self: Differentiable`: those without a body, and those that only
/// call such methods on `self`.
fn pass_receivers_on(methods: &mut [(Signature, TraitItemFn)]) {
    let callees = |(signature, method): &(Signature, TraitItemFn)| {
        let is_self = |ty: &syn::Type| {
            types::find(ty, |it| types::ident(it).is_some_and(|it| it == "Self")).is_some()
        };
        if signature.receiver != Receiver::Found
            || bounds::carriers(signature)[1..].iter().any(is_self)
        {
            return None;
        }
        match &method.default {
            Some(block) => receiver::methods_called(compile(signature, block).ok()?.program()),
            None => Some(Vec::new()),
        }
    };
    let callees: Vec<_> = methods.iter().map(callees).collect();
    for _ in 0..methods.len() {
        for (position, callees) in callees.iter().enumerate() {
            let passes_on = |name: &Ident| {
                methods
                    .iter()
                    .any(|(own, _)| own.name == *name && own.receiver == Receiver::PassedOn)
            };
            if callees.as_ref().is_some_and(|it| it.iter().all(passes_on)) {
                methods[position].0.receiver = Receiver::PassedOn;
            }
        }
    }
}
