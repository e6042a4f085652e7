//! The path by which generated code names the `differentiate` crate, which a manifest may rename.

use std::sync::LazyLock;

use proc_macro_crate::{FoundCrate, crate_name};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

const PACKAGE: &str = "differentiate";

pub fn library() -> TokenStream {
    static NAME: LazyLock<String> = LazyLock::new(|| match crate_name(PACKAGE) {
        Ok(FoundCrate::Name(name)) => name,
        // Not `crate`: the library's examples and doctests also count as itself, and its own crates
        // declare the name. A build without Cargo has no manifest.
        Ok(FoundCrate::Itself) | Err(_) => PACKAGE.to_owned(),
    });
    let name = Ident::new(&NAME, Span::call_site());
    quote!(::#name)
}

/// The runtime, as generated code names it.
pub fn runtime() -> TokenStream {
    let library = library();
    quote!(#library::__private)
}
