//! `#[checkpoint]` means something only to this compiler, so rustc must not see it.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

fn is_mark(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Punct(hash), TokenTree::Group(name), ..]
        if hash.as_char() == '#' && name.delimiter() == Delimiter::Bracket && name.stream().to_string() == "checkpoint")
}

pub fn are_in(code: TokenStream) -> bool {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    (0..tokens.len()).any(|at| {
        is_mark(&tokens[at..])
            || matches!(&tokens[at], TokenTree::Group(group) if are_in(group.stream()))
    })
}

pub fn remove(code: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = code.into_iter().collect();
    let (mut rest, mut kept) = (&tokens[..], Vec::new());
    while let Some(first) = rest.first() {
        if is_mark(rest) {
            rest = &rest[2..];
            continue;
        }
        kept.push(match first {
            TokenTree::Group(group) if are_in(group.stream()) => {
                let mut copy = Group::new(group.delimiter(), remove(group.stream()));
                copy.set_span(group.span());
                copy.into()
            }
            other => other.clone(),
        });
        rest = &rest[1..];
    }
    kept.into_iter().collect()
}
