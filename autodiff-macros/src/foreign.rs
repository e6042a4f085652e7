//! The names of other crates that the compiler has to know. Their derivatives are in the runtime,
//! and none means anything unless its feature is on.

use syn::{
    GenericArgument, Lifetime, PathArguments, ReturnType, Type, TypeFnPtr, TypePath, parse_quote,
};

use crate::known;
use crate::library_path::runtime;
use crate::signature::types;

/// Whether the runtime has `ndarray`, `nalgebra` or `num-complex`.
pub const HAS_ARRAYS: bool = cfg!(feature = "arrays");

/// Whether `libm` has a function like this, with a rule.
pub fn is_libm_function(name: &str, arity: usize) -> bool {
    cfg!(feature = "libm") && known::LibmFunction::named(name).is_some_and(|it| it.arity == arity)
}

/// Whether `owner::name` looks like a constructor that takes floats.
pub fn is_constructor(owner: &str, name: &str) -> bool {
    HAS_ARRAYS && known::is_array_constructor(owner, name)
}

/// Whether the item that stands `depth` segments before the path's last is the crate's own.
pub fn is_namesake(path: &syn::Path, depth: usize) -> bool {
    let segment = path.segments.len().checked_sub(depth + 1);
    let crates = ["ndarray", "nalgebra", "na", "num", "num_complex"];
    segment.is_some_and(|segment| crate::neighbours::is_own(path, segment, &crates))
}

/// Whether `ndarray` or `nalgebra` has an array type of this name.
pub fn is_array(name: &str) -> bool {
    HAS_ARRAYS && known::is_array_type(name)
}

/// Whether this is a type of `nalgebra` without derivatives. Only the fallback on any type refuses
/// its functions in plain words.
pub fn lacks_rules(name: &str) -> bool {
    HAS_ARRAYS && known::is_geometry_type(name)
}

/// Whether arrays have a method of this name that borrows nothing mutably.
pub fn only_reads(name: &str) -> bool {
    HAS_ARRAYS && known::is_array_reader(name)
}

pub fn is_unsized(ty: &Type) -> bool {
    let is_reference = |last: &syn::PathSegment| last.ident.to_string().starts_with("ArrayRef");
    HAS_ARRAYS && types::last_segment(ty).is_some_and(is_reference)
}

/// Whether it may be a view whose lifetime is left unwritten, as in `ArrayView1<f64>`.
fn may_be_view(ty: &Type) -> bool {
    let suits = |last: &syn::PathSegment| {
        known::is_view_type(&last.ident.to_string())
            && matches!(&last.arguments, PathArguments::AngleBracketed(given)
                if !matches!(given.args.first(), Some(GenericArgument::Lifetime(_))))
    };
    HAS_ARRAYS && matches!(ty, Type::Path(path) if path.path.segments.last().is_some_and(suits))
}

pub fn may_have_view(ty: &Type) -> bool {
    types::find(ty, may_be_view).is_some()
}

/// Gives the views in `ty` this lifetime. Elision puts it where a type has room for one, so a
/// namesake without any stays as it is.
pub fn set_view_lifetimes(ty: &mut Type, lifetime: &Lifetime) {
    types::rewrite(ty, &mut |inner| {
        if may_be_view(inner) {
            let rt = runtime();
            *inner = parse_quote!(<fn(&#lifetime ()) -> #inner as #rt::Elision>::Output);
        } else if let Some(view) = without_elision(inner) {
            *inner = view.clone();
        }
    });
}

/// What an earlier `set_view_lifetimes` wrapped.
fn without_elision(ty: &Type) -> Option<&Type> {
    let Type::Path(TypePath {
        qself: Some(qself),
        path,
        ..
    }) = ty
    else {
        return None;
    };
    let Type::FnPtr(TypeFnPtr {
        output: ReturnType::Type(_, view),
        ..
    }) = &*qself.ty
    else {
        return None;
    };
    path.segments
        .iter()
        .any(|segment| segment.ident == "Elision")
        .then_some(view)
}
