//! The generics of a sibling: the function's own, and what differentiation adds to them.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Generics, Ident, Type, WherePredicate, parse_quote};

use super::arithmetic::Operator;
use super::ports::{any_kind, dual, kinds_of, single};
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::uncertain::Uncertain;
use crate::signature::{ClosureType, Owner, OwnerKind, Receiver, Signature, types};

pub fn kinds(mode: Mode) -> Vec<TokenStream> {
    match mode {
        Mode::Reverse => vec![single()],
        Mode::Forward => vec![any_kind()],
        Mode::Second => vec![single(), dual()],
    }
}

pub fn for_sibling(signature: &Signature, mode: Mode) -> Generics {
    let rt = runtime();
    let mut generics = signature.generics.clone();
    generics
        .make_where_clause()
        .predicates
        .extend(for_shadows(signature, &kinds(mode)));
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

/// What an entry point asks for. It has gradients too, and so needs more than a sibling.
pub fn predicates(signature: &Signature, kinds: &[TokenStream]) -> Vec<WherePredicate> {
    let mut predicates = for_shadows(signature, kinds);
    for name in &signature.only_iterated {
        predicates.push(differentiable_part(signature, &parse_quote!(#name), kinds));
    }
    let uncertain = signature
        .uncertain
        .iter()
        .filter_map(Uncertain::for_entry_points);
    let underived = signature.underived.iter().map(|ty| signature.owned(ty));
    for ty in uncertain
        .cloned()
        .chain(underived)
        .filter(|_| !kinds.is_empty())
    {
        // It fails where the entry point is used, and not where it is declared.
        let rt = runtime();
        predicates.push(parse_quote!(for<'__deferred> #ty: #rt::HasGradient));
    }
    predicates
}

pub fn for_shadows(signature: &Signature, kinds: &[TokenStream]) -> Vec<WherePredicate> {
    let rt = runtime();
    let mut predicates: Vec<WherePredicate> = Vec::new();
    for float in &signature.floats {
        predicates.push(match kinds {
            [] => parse_quote!(#float: #rt::Real + #rt::Differentiable<Gradient = #float>),
            _ => parse_quote!(#float: #(#rt::RealFor<#kinds>)+*),
        });
    }

    predicates.extend(sized_self(&signature.owner));
    for (part, needs_static) in generic_carriers(signature) {
        predicates.push(differentiable_part(signature, &part, kinds));
        if needs_static {
            predicates.push(parse_quote!(#part: 'static));
        }
        if let Some(element) = signature.lent_elements(&part)
            && !kinds.is_empty()
        {
            let lent = signature.shadow(&parse_quote!([#element]), &single());
            predicates.push(parse_quote!(#part: #rt::LentWhole<[#element]>));
            // With the first alone, rustc would take it for the only place where that shadow can go.
            let own = quote!(#rt::ShadowOf<#part, #rt::Single>);
            predicates.push(parse_quote!(#own: #rt::Flow<#lent> + #rt::Flow<#own>));
        }
    }
    if signature.owner.kind != OwnerKind::TraitImpl {
        predicates.extend(for_associated_types(signature));
    }
    for param in (signature.params.iter()).filter(|it| signature.is_drawn_from(it)) {
        let items = types::referent(&param.ty);
        predicates.push(parse_quote!(#items: #rt::Draws));
    }
    for operator in operators(signature) {
        predicates.extend(
            kinds
                .iter()
                .flat_map(|kind| operator.predicates(kind, signature.owner.kind)),
        );
    }
    predicates
}

pub fn for_associated_types(signature: &Signature) -> impl Iterator<Item = WherePredicate> {
    signature.associated.iter().map(|(ty, needs_static)| {
        let (rt, lifetime) = (runtime(), needs_static.then(|| quote!(+ 'static)));
        parse_quote!(#ty: #rt::Differentiable #lifetime)
    })
}

/// The bound on a trait's generated members that keeps it dyn-compatible.
pub fn sized_self(owner: &Owner) -> Option<WherePredicate> {
    (owner.kind == OwnerKind::Trait && !owner.is_for_slices)
        .then(|| parse_quote!(Self: ::core::marker::Sized))
}

pub fn operators(signature: &Signature) -> Vec<Operator> {
    let (parts, _): (Vec<_>, Vec<_>) = generic_carriers(signature).into_iter().unzip();
    Operator::all(signature, &parts)
}

fn differentiable_part(
    signature: &Signature,
    part: &Type,
    kinds: &[TokenStream],
) -> WherePredicate {
    let rt = runtime();
    match types::ident(part).and_then(|name| signature.item_of(name)) {
        Some(item) => {
            let items = kinds.iter().map(|kind| signature.shadow(item, kind));
            parse_quote!(#part: #(#rt::Differentiable<Shadow<#kinds> = #rt::Seq<#items>>)+*)
        }
        None => parse_quote!(#part: #rt::Differentiable),
    }
}

/// The type parameters and associated types that need shadows and are no floats, each with whether
/// its shadow can be named only if it is `'static`.
pub fn generic_carriers(signature: &Signature) -> Vec<(Type, bool)> {
    let mut params: Vec<Ident> = match signature.owner.kind {
        // The impl of a trait may not ask for more than the trait does.
        OwnerKind::TraitImpl => signature
            .generics
            .type_params()
            .map(|own| own.ident.clone())
            .collect(),
        _ => signature.type_params().cloned().collect(),
    };
    if signature.owner.kind == OwnerKind::Trait {
        params.push(Ident::new("Self", Span::call_site()));
    }
    if params.is_empty() {
        return Vec::new();
    }
    let carriers = carriers(signature);
    let is_exempt =
        |name: &Ident| signature.floats.contains(name) || signature.only_iterated.contains(name);
    let skips_receiver = signature.receiver == Receiver::PassedOn;
    let mut found = Vec::new();
    for ty in carriers.iter().skip(skips_receiver.into()) {
        let owned = signature.owned(ty);
        let needs_static = types::find(&owned, types::demands_static).is_some();
        for part in types::generic_parts(&owned, &params) {
            if !types::ident(part).is_some_and(is_exempt) {
                found.push((part.clone(), needs_static));
            }
        }
    }
    found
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
