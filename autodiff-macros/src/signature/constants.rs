//! The parameters that are constants though no `wrt` says so. A constant parameter refuses a
//! differentiated argument, so none of this can lose a derivative.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Data, DeriveInput, Generics, Ident, TraitItem, Type, TypeParamBound};

use super::{Owner, OwnerKind, Param, bounds_of, types};
use crate::library_path::runtime;
use crate::neighbours;

/// The traits of things that are only ever drawn from or written to.
const SERVICES: &[&str] = &["Rng", "RngCore", "RngExt", "CryptoRng", "Write", "Hasher"];

/// Whether the type of `param` can carry no derivative.
pub fn has_constant_type(param: &Param, generics: &Generics, owner: &Owner) -> bool {
    let ty = held(&param.ty);
    if let Type::TraitObject(_) = ty {
        return true;
    }
    match types::ident(ty) {
        Some(name) if generics.type_params().any(|own| own.ident == *name) => {
            let bounds = Vec::from_iter(bounds_of(generics, name));
            bounds.iter().any(|it| is_service(it))
                || types::exclusive_referent(&param.ty).is_some()
                    && matches!(bounds[..], [only] if is_own_service(only))
        }
        Some(name) if owner.generics.type_params().any(|own| own.ident == *name) => false,
        // An impl has to follow its trait.
        Some(name) if name == "Self" => owner.kind == OwnerKind::Impl && is_underived(owner),
        _ => underived(ty).is_some(),
    }
}

/// Whether it holds only trait objects, and those may hold a caller's derivatives.
pub fn holds_carrying_objects(ty: &Type) -> bool {
    neighbours::is_carrying_object(held(ty))
}

/// The type in a parameter that has floats and no derive. An entry point has to report that.
pub fn lacking_derive(param: &Param) -> Option<Type> {
    let ty = held(&param.ty);
    underived(ty)
        .is_some_and(|it| !is_discrete(&it))
        .then(|| ty.clone())
}

/// Whether `ty` holds only one of the crate's types that has neither floats nor the derive.
pub fn is_own_discrete(ty: &Type) -> bool {
    underived(held(ty)).is_some_and(|it| is_discrete(&it))
}

/// If `ty` is taken to hold a type without the derive, an assertion of that, which ends in `way_out`.
pub fn confirm_underived(ty: &Type, generics: &[Ident], way_out: &str) -> Option<TokenStream> {
    let (rt, ty) = (runtime(), held(ty));
    underived(ty)?;
    let name = types::ident(ty).filter(|name| !generics.contains(name))?;
    let message = format!(
        "#[differentiate] took `{name}` for another type of that name, without the derive: {way_out}"
    );
    let is_derived =
        quote!({ use #rt::entry_points::IsNot; <#rt::entry_points::Is<#name>>::DIFFERENTIABLE });
    (!gets_empty_gradient(ty)).then(|| quote!(::core::assert!(!#is_derived, #message);))
}

/// Whether an annotated impl of a trait makes up for the derive, as the type has no floats.
pub fn gets_empty_gradient(ty: &Type) -> bool {
    types::ident(ty)
        .is_some_and(|name| is_own_discrete(ty) && neighbours::first_impl_beside(name).is_some())
}

/// Whether all that the method can do with its arguments is to keep them in a type without a derive.
pub fn only_configures(params: &[Param], output: &Type, owner: &Owner) -> bool {
    let own = owner.self_ty.as_ref().and_then(types::last_segment);
    let is_own = |ty: &Type| {
        types::last_segment(ty).is_some_and(|last| {
            last.ident == "Self" || own.is_some_and(|own| own.ident == last.ident)
        })
    };
    let writes_another =
        |param: &Param| param.name != "self" && types::exclusive_referent(&param.ty).is_some();
    let gives_only_own = match types::referent(output) {
        Type::Tuple(tuple) => tuple.elems.is_empty(),
        other if types::is_named(other, &["Option", "Result"]) => {
            first_argument(other).is_some_and(is_own)
        }
        other => is_own(other),
    };
    owner.kind == OwnerKind::Impl
        && gives_only_own
        && !params.iter().any(writes_another)
        && owner
            .self_ty
            .as_ref()
            .and_then(underived)
            .is_some_and(|it| !is_discrete(&it))
}

pub fn is_underived(owner: &Owner) -> bool {
    owner.self_ty.as_ref().and_then(underived).is_some()
}

fn underived(ty: &Type) -> Option<DeriveInput> {
    let Type::Path(syn::TypePath {
        qself: None, path, ..
    }) = types::bare(ty)
    else {
        return None;
    };
    let is_near = path.segments.len() == 1
        || ["crate", "self", "super"]
            .iter()
            .any(|it| path.segments[0].ident == it);
    if !is_near || types::is_discrete(ty) || types::is_named(ty, &["f32", "f64"]) {
        return None;
    }
    neighbours::underived(&path.segments.last()?.ident)
}

/// What lies behind references, and in std's pointers and sequences.
fn held(ty: &Type) -> &Type {
    match types::referent(ty) {
        Type::Slice(slice) => held(&slice.elem),
        Type::Array(array) => held(&array.elem),
        other if types::is_named(other, &["Vec", "Option", "Box", "Rc", "Arc"]) => {
            first_argument(other).map_or(other, held)
        }
        other => other,
    }
}

fn first_argument(ty: &Type) -> Option<&Type> {
    types::type_arguments(types::last_segment(ty)?).next()
}

fn is_discrete(declaration: &DeriveInput) -> bool {
    is_discrete_within(declaration, &[])
}

/// `outer` are the types that hold it, and that it may hold in turn.
fn is_discrete_within(declaration: &DeriveInput, outer: &[&Ident]) -> bool {
    let outer = [outer, &[&declaration.ident]].concat();
    let is_own = |ty: &Type| {
        declaration.generics.params.is_empty()
            && underived(held(ty))
                .is_some_and(|it| outer.contains(&&it.ident) || is_discrete_within(&it, &outer))
    };
    let has_no_floats = |fields: &syn::Fields| {
        (fields.iter()).all(|field| types::is_discrete(&field.ty) || is_own(&field.ty))
    };
    match &declaration.data {
        Data::Struct(record) => has_no_floats(&record.fields),
        Data::Enum(choice) => choice.variants.iter().all(|it| has_no_floats(&it.fields)),
        Data::Union(_) => false,
    }
}

fn is_service(bound: &TypeParamBound) -> bool {
    let TypeParamBound::Trait(bound) = bound else {
        return false;
    };
    bound.path.segments.last().is_some_and(|last| {
        SERVICES.iter().any(|name| last.ident == name)
            && neighbours::trait_named(&last.ident).is_none()
    })
}

/// A plain trait of the crate's that changes its receiver, as a generator of noise does.
fn is_own_service(bound: &TypeParamBound) -> bool {
    let TypeParamBound::Trait(bound) = bound else {
        return false;
    };
    let changes_receiver = |item: &TraitItem| {
        matches!(item, TraitItem::Fn(own) if own.sig.receiver().is_some_and(|it| {
            matches!(it.kind, syn::ReceiverKind::Reference(_, _, Some(_)))
        }))
    };
    neighbours::plain_trait(&bound.path)
        .is_some_and(|it| it.supertraits.is_empty() && it.items.iter().any(changes_receiver))
}
