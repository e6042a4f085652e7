//! The path by which generated code names the `differentiate` crate, which a manifest may rename.

use autodiff_source::BUILD;
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

pub fn library() -> TokenStream {
    let name = Ident::new(&BUILD.library, Span::call_site());
    quote!(::#name)
}

/// The runtime, as generated code names it.
pub fn runtime() -> TokenStream {
    let library = library();
    quote!(#library::__private)
}
