//! The generics of a sibling: the function's own, and what differentiation adds to them.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Generics, Ident, Type, WherePredicate, parse_quote};

use super::ports::{any_kind, dual, kinds_of, single};
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{ClosureType, OwnerKind, Signature, types};

pub fn kinds(mode: Mode) -> Vec<TokenStream> {
    match mode {
        Mode::Reverse => vec![single()],
        Mode::Forward => vec![any_kind()],
        Mode::Second => vec![single(), dual()],
    }
}

pub fn for_sibling(signature: &Signature, mode: Mode) -> Generics {
    let rt = runtime();
    let mut generics = differentiable(signature, &kinds(mode));
    for closure in signature.closures() {
        rebind_closure(signature, closure, mode, &mut generics);
    }
    if let Mode::Forward = mode {
        let kind = any_kind();
        generics.params.push(parse_quote!(#kind: #rt::Kind));
    }
    generics
}

/// The function's generics, with the bounds that give its values shadows of these `kinds`.
pub fn differentiable(signature: &Signature, kinds: &[TokenStream]) -> Generics {
    let mut generics = signature.generics.clone();
    generics
        .make_where_clause()
        .predicates
        .extend(predicates(signature, kinds));
    generics
}

pub fn predicates(signature: &Signature, kinds: &[TokenStream]) -> Vec<WherePredicate> {
    let rt = runtime();
    let mut predicates: Vec<WherePredicate> = Vec::new();
    for float in &signature.floats {
        predicates.push(match kinds {
            [] => parse_quote!(#float: #rt::Real + #rt::Differentiable<Gradient = #float>),
            _ => parse_quote!(#float: #(#rt::RealFor<#kinds>)+*),
        });
    }

    let mut params: Vec<Ident> = signature.type_params().cloned().collect();
    if signature.owner.kind == OwnerKind::Trait {
        // Keeps the trait dyn-compatible.
        predicates.push(parse_quote!(Self: ::core::marker::Sized));
        params.push(Ident::new("Self", Span::call_site()));
    }
    // The impl of a trait may not ask for more than the trait does.
    if signature.owner.kind == OwnerKind::TraitImpl {
        params.retain(|name| {
            signature
                .generics
                .type_params()
                .any(|own| own.ident == *name)
        });
    }

    for ty in carriers(signature) {
        let owned = signature.owned(&ty);
        let needs_static = types::find(&owned, types::demands_static).is_some();
        for part in types::generic_parts(&owned, &params) {
            let name = types::ident(part);
            if name.is_some_and(|name| signature.floats.contains(name)) {
                continue;
            }
            predicates.push(match name.and_then(|name| signature.item_of(name)) {
                Some(item) => {
                    let items = kinds.iter().map(|kind| signature.shadow(item, kind));
                    parse_quote!(#part: #(#rt::Differentiable<Shadow<#kinds> = #rt::Seq<#items>>)+*)
                }
                None => parse_quote!(#part: #rt::Differentiable),
            });
            if needs_static {
                predicates.push(parse_quote!(#part: 'static));
            }
        }
    }
    predicates
}

/// The types in the signature that carry a derivative.
pub fn carriers(signature: &Signature) -> Vec<Type> {
    let mut carriers: Vec<Type> = signature.differentiated().map(|p| p.ty.clone()).collect();
    carriers.push(signature.output.clone());
    for closure in signature.closures() {
        carriers.extend(closure.inputs.iter().chain([&closure.output]).cloned());
    }
    carriers.extend(
        signature
            .type_params()
            .filter_map(|name| signature.item_of(name))
            .cloned(),
    );
    if let Some(self_ty) = &signature.self_ty {
        carriers
            .iter_mut()
            .for_each(|ty| types::replace_self(ty, self_ty));
    }
    carriers
}

/// Bounds a closure parameter by the shape that a sibling of `mode` has.
fn rebind_closure(
    signature: &Signature,
    closure: &ClosureType,
    mode: Mode,
    generics: &mut Generics,
) {
    let rt = runtime();
    let ClosureType {
        inputs,
        output,
        env,
        tangent_env,
        sweep,
        generic,
        bound,
    } = closure;
    let mut arguments: Vec<TokenStream> = inputs.iter().map(|ty| quote!(#ty)).collect();
    let mut results = vec![quote!(#output)];

    let (tangent_kind, adjoint_kind) = kinds_of(mode);
    match &tangent_kind {
        Some(kind) => {
            let targets = inputs.iter().map(|ty| signature.target(ty, kind));
            arguments.push(quote!(#rt::Call<'_, #kind, #tangent_env>));
            arguments.push(quote!((#(&mut #targets,)*)));
            results.push(signature.shadow(output, kind));
            generics
                .params
                .push(parse_quote!(#tangent_env: #rt::Shadow));
        }
        None => arguments.push(quote!(#rt::Call<'_>)),
    }
    if let Some(kind) = &adjoint_kind {
        let ports = inputs.iter().map(|ty| signature.port(ty, kind));
        let ports = quote!((#(#ports,)*));
        let seed = signature.shadow(output, kind);
        results.push(quote!(#rt::Pullback<#ports, #seed, #sweep>));
        generics.params.push(parse_quote!(#env: #rt::Shadow));
        generics
            .params
            .push(parse_quote!(#sweep: #rt::Sweep<#seed, #ports, #env> + 'static));
    }

    let lifetimes = &bound.lifetimes;
    let flavour = bound.path.segments.last().map(|segment| &segment.ident);
    generics.make_where_clause().predicates.push(parse_quote! {
        #generic: #lifetimes ::core::ops::#flavour(#(#arguments),*) -> (#(#results),*)
    });
}
