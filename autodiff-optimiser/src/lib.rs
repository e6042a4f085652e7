//! The fast path of the `differentiate` crate: a second, optimising compiler for the gradients of release builds.
//!
//! It takes a function whole, with its callees, and only if it understands all of it. Otherwise, and
//! whenever a check fails at run time, the general path of `autodiff-macros` does the work.
//!
//! `source` reads the function's module, and `evaluate` turns the function into the `ir`. `tidy`, `lanes`,
//! `reverse` and `tangent` transform that, and `emit` writes it out. `compile` runs them in order.

mod activity;
mod assumptions;
mod budget;
mod compile;
mod emit;
mod evaluate;
mod instance;
mod ir;
mod job;
mod lanes;
mod outline;
mod request;
mod reverse;
mod slope;
mod source;
mod tangent;
#[cfg(test)]
mod tests;
mod tidy;
mod work;

use proc_macro::TokenStream;

/// What `#[differentiate]` calls where debug assertions are off.
#[doc(hidden)]
#[proc_macro]
pub fn fast_path(request: TokenStream) -> TokenStream {
    syn::parse_macro_input!(request as request::Request)
        .answer()
        .into()
}

/// What `#[differentiate]` calls first, for a function whose loops may be worth a function of their own.
#[doc(hidden)]
#[proc_macro]
pub fn outline(request: TokenStream) -> TokenStream {
    syn::parse_macro_input!(request as outline::Request)
        .answer()
        .into()
}

/// Whether `name` is one of the space-separated `words`.
fn among(name: &str, words: &str) -> bool {
    words.split_whitespace().any(|word| word == name)
}
