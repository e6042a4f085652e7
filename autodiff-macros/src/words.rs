//! Words in lists of names and in code.

use proc_macro2::{Ident, TokenStream, TokenTree};

/// Whether `name` is one of the space-separated `words`.
pub fn among(name: &str, words: &str) -> bool {
    // Macros are built without optimisation, where splitting the words takes many times as long.
    let is_edge = |byte: Option<&u8>| matches!(byte, None | Some(b' ' | b'\n'));
    let (bytes, mut from) = (words.as_bytes(), 0);
    while from + name.len() <= bytes.len() && !name.is_empty() {
        if bytes[from] == name.as_bytes()[0]
            && (from == 0 || is_edge(bytes.get(from - 1)))
            && bytes[from..].starts_with(name.as_bytes())
            && is_edge(bytes.get(from + name.len()))
        {
            return true;
        }
        from += 1;
    }
    false
}

/// The identifiers in `tokens`, at any depth.
pub fn identifiers(tokens: TokenStream) -> Vec<Ident> {
    let of = |token| match token {
        TokenTree::Ident(word) => vec![word],
        TokenTree::Group(group) => identifiers(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of).collect()
}
