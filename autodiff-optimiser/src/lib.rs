//! The fast path of the `differentiate` crate: a second, optimising compiler for the gradients of release builds.
//!
//! It takes a function whole, with its callees, and only if it understands all of it. Otherwise, and
//! whenever a check fails at run time, the general path of `autodiff-macros` does the work.
//!
//! `source` reads the function's module, and `evaluate` turns the function into the `ir`. `tidy`, `lanes`,
//! `reverse` and `tangent` transform that, and `emit` writes it out. `compile` runs them in order.

#[cfg(all(debug_build, not(test)))]
mod absent;
#[cfg(any(not(debug_build), test))]
#[path = ""]
mod compiler {
    pub mod activity;
    pub mod assumptions;
    pub mod budget;
    pub mod compile;
    pub mod emit;
    pub mod evaluate;
    pub mod instance;
    pub mod ir;
    pub mod job;
    pub mod lanes;
    pub mod net;
    pub mod outline;
    pub mod request;
    pub mod reverse;
    pub mod slope;
    pub mod source;
    pub mod tangent;
    #[cfg(test)]
    mod tests;
    pub mod tidy;
    pub mod work;

    /// Whether `name` is one of the space-separated `words`.
    pub fn among(name: &str, words: &str) -> bool {
        words.split_whitespace().any(|word| word == name)
    }
}
mod protocol;

#[cfg(any(not(debug_build), test))]
use compiler::*;
use proc_macro::TokenStream;

/// What `#[differentiate]` calls where debug assertions are off.
#[doc(hidden)]
#[proc_macro]
pub fn fast_path(request: TokenStream) -> TokenStream {
    let request = syn::parse_macro_input!(request as protocol::Request);
    autodiff_source::with_modern_paths(request.items(request.answer())).into()
}

/// What `#[differentiate]` calls first, for a function whose loops may be worth a function of their own.
#[doc(hidden)]
#[proc_macro]
pub fn outline(request: TokenStream) -> TokenStream {
    let request = syn::parse_macro_input!(request as protocol::OutlineRequest);
    autodiff_source::with_modern_paths(request.items(request.answer())).into()
}
