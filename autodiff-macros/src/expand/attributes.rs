//! The attributes on generated items.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Attribute;

/// Generated code repeats the user's tokens, which the original item has been linted for already.
pub fn allow_lints() -> TokenStream {
    quote! {
        #[allow(
            warnings, unused, unconditional_panic, arithmetic_overflow, deprecated,
            nonstandard_style, private_bounds, private_interfaces,
            unreachable_pub, unused_qualifications, unused_results, trivial_casts,
            trivial_numeric_casts, missing_debug_implementations, missing_copy_implementations,
            clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction
        )]
    }
}

/// The `#[cfg]`s among `attrs`: whatever is generated from an item exists only if the item does.
pub fn conditions(attrs: &[Attribute]) -> TokenStream {
    let kept = attrs.iter().filter(|attr| attr.path().is_ident("cfg"));
    quote!(#(#kept)*)
}

/// What the siblings of a function with `attrs` carry.
pub fn for_sibling(attrs: &[Attribute]) -> TokenStream {
    let conditions = conditions(attrs);
    let (allowances, allow_lints) = (allowances(attrs), allow_lints());
    quote!(#conditions #[doc(hidden)] #allowances #allow_lints)
}

/// The `#[allow]`s among `attrs`.
pub fn allowances(attrs: &[Attribute]) -> TokenStream {
    let kept = attrs.iter().filter(|attr| attr.path().is_ident("allow"));
    quote!(#(#kept)*)
}

/// With it, a panic in a sibling is reported at the same line as one in the function.
pub fn caller_tracking(attrs: &[Attribute]) -> TokenStream {
    let kept = attrs
        .iter()
        .filter(|attr| attr.path().is_ident("track_caller"));
    quote!(#(#kept)*)
}

/// The function's own inlining hint, or else `#[inline]`, as a sibling is often called only once.
pub fn inlining(attrs: &[Attribute]) -> TokenStream {
    match attrs.iter().find(|attr| attr.path().is_ident("inline")) {
        Some(hint) => quote!(#hint),
        None => quote!(#[inline]),
    }
}
