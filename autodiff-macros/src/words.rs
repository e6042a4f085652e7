//! The words in code.

use proc_macro2::{Ident, TokenStream, TokenTree};

/// The identifiers in `tokens`, at any depth.
pub fn identifiers(tokens: TokenStream) -> Vec<Ident> {
    let of = |token| match token {
        TokenTree::Ident(word) => vec![word],
        TokenTree::Group(group) => identifiers(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of).collect()
}
