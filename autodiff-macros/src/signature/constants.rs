//! The parameters that are constants though no `wrt` says so. A constant parameter refuses a
//! differentiated argument, so none of this can lose a derivative.

use syn::{Data, DeriveInput, Generics, Type, TypeParamBound};

use super::{Owner, OwnerKind, Param, bounds_of, types};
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
            bounds_of(generics, name).any(is_service)
        }
        Some(name) if owner.generics.type_params().any(|own| own.ident == *name) => false,
        // An impl has to follow its trait.
        Some(name) if name == "Self" => owner.kind == OwnerKind::Impl && is_underived(owner),
        _ => underived(ty).is_some(),
    }
}

/// The type in a parameter that has floats and no derive. An entry point has to report that.
pub fn lacking_derive(param: &Param) -> Option<Type> {
    let ty = held(&param.ty);
    underived(ty)
        .is_some_and(|it| !is_discrete(&it))
        .then(|| ty.clone())
}

/// The type in a parameter that is taken to lack the derive.
pub fn taken_for_underived(param: &Param) -> Option<&Type> {
    Some(held(&param.ty)).filter(|ty| underived(ty).is_some())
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

fn is_underived(owner: &Owner) -> bool {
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
    let has_no_floats =
        |fields: &syn::Fields| fields.iter().all(|field| types::is_discrete(&field.ty));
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
