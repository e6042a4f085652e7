//! The library's macros without the general path, which takes most of a program's build time.

use proc_macro::{Delimiter, Group, TokenStream, TokenTree};

const GRADIENT: &str =
    "fn __fast_gradient(__input0: &&[f64], __gradient0: &mut [f64],) -> Option<f64>;";
const PRODUCT: &str = "fn __fast_product(__input0: &&[f64], __direction0: &[f64], \
    __gradient0: &mut [f64],) -> Option<f64>;";
const TANGENT: &str = "fn __fast_tangent(__input0: &&[f64], __direction0: &[f64], \
    __gradient1: &mut f64) -> Option<f64>;";

/// Leaves every item as it is. But `pub fn f` becomes a type `f`, with the optimiser's answer to the
/// request that `autodiff-macros/src/expand/entry/fast.rs` would make.
#[proc_macro_attribute]
pub fn differentiate(options: TokenStream, item: TokenStream) -> TokenStream {
    let heading: Vec<_> = item
        .clone()
        .into_iter()
        .take(3)
        .map(|token| token.to_string())
        .collect();
    if heading != ["pub", "fn", "f"] {
        return item;
    }
    let (headers, entries) = match options.is_empty() {
        true => (String::new(), "None"),
        false => (
            [TANGENT, PRODUCT].concat(),
            "Some((|x, v, out| Self::__fast_tangent(&x, v, out), |x, v, out| Self::__fast_product(&x, v, out)))",
        ),
    };
    let request = [
        code("::differentiate::__private [true]"),
        item.into_iter().skip(1).collect(),
        code(GRADIENT),
        code(&headers),
    ];
    let members = [
        code(&format!(
            "pub const ENTRIES: ::oracle::Entries = ::oracle::Entries::Optimised {{ \
             gradient: |x, out| Self::__fast_gradient(&x, out), directional: {entries} }};"
        )),
        code("::differentiate::__fast_path!"),
        braced(request),
    ];
    TokenStream::from_iter([code("pub struct f {} impl f"), braced(members)])
}

#[proc_macro_derive(Differentiable)]
pub fn derive(_: TokenStream) -> TokenStream {
    TokenStream::new()
}

fn code(text: &str) -> TokenStream {
    text.parse().expect("the text is Rust")
}

fn braced(parts: impl IntoIterator<Item = TokenStream>) -> TokenStream {
    TokenTree::from(Group::new(Delimiter::Brace, parts.into_iter().collect())).into()
}
