//! The names of other crates that the compiler has to know. Their derivatives are in the runtime,
//! and none means anything unless its feature is on.

use proc_macro2::Span;
use syn::{GenericArgument, Lifetime, PathArguments, Type, parse_quote};

use crate::known;
use crate::signature::types;

/// Whether the runtime has `ndarray`, `nalgebra` or `num-complex`.
pub const HAS_ARRAYS: bool = cfg!(feature = "arrays");

/// Whether `libm` has a function like this, with a rule.
pub fn is_libm_function(name: &str, arity: usize) -> bool {
    cfg!(feature = "libm") && known::libm_arity(name) == Some(arity)
}

/// Whether `owner::name` looks like a constructor that takes floats.
pub fn is_constructor(owner: &str, name: &str) -> bool {
    HAS_ARRAYS && known::is_array_constructor(owner, name)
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

/// Spells out the lifetime of a view, which is mostly left unwritten, as in `ArrayView1<f64>`.
pub fn show_view_lifetimes(ty: &mut Type) {
    types::rewrite(ty, &mut |inner| {
        if let Type::Path(path) = inner
            && let Some(last) = path.path.segments.last_mut()
            && let PathArguments::AngleBracketed(given) = &mut last.arguments
            && !matches!(given.args.first(), Some(GenericArgument::Lifetime(_)))
        {
            let name = last.ident.to_string();
            if HAS_ARRAYS && known::is_view_type(&name) {
                let elided = Lifetime::new("'_", Span::call_site());
                given.args.insert(0, parse_quote!(#elided));
            }
        }
    });
}
