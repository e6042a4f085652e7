//! The words in code.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};

/// The identifiers in `tokens`, at any depth.
pub fn identifiers(tokens: TokenStream) -> Vec<Ident> {
    let of = |token| match token {
        TokenTree::Ident(word) => vec![word],
        TokenTree::Group(group) => identifiers(group.stream()),
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(of).collect()
}

/// `self` cannot be declared again, so its copy goes by another name.
pub fn without_self(code: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    let is_word = |at: usize, word: &str| matches!(tokens.get(at), Some(TokenTree::Ident(found)) if found == word);
    let rename = |(at, token): (usize, &TokenTree)| match token {
        TokenTree::Ident(_)
            if is_word(at, "self")
                && !matches!(tokens.get(at + 1), Some(TokenTree::Punct(mark)) if mark.as_char() == ':') =>
        {
            Ident::new("__self", Span::call_site().located_at(token.span())).into()
        }
        TokenTree::Group(group) => {
            let mut renamed = Group::new(group.delimiter(), without_self(group.stream()));
            renamed.set_span(group.span());
            renamed.into()
        }
        other => other.clone(),
    };
    tokens.iter().enumerate().map(rename).collect()
}
