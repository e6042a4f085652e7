//! In edition 2015, imports and paths with `::` start at the crate's root. Generated code has the
//! user's spans, and with them that edition, so the tokens that start its paths get the macro's.

use proc_macro2::{Group, Span, TokenStream, TokenTree};

use crate::BUILD;

/// The output of a macro, fit for the edition of the crate that is being built.
pub fn with_modern_paths(tokens: TokenStream) -> TokenStream {
    match BUILD.edition {
        2015 => modernise(tokens),
        _ => tokens,
    }
}

fn modernise(tokens: TokenStream) -> TokenStream {
    let mut tokens = Vec::from_iter(tokens);
    let words = Vec::from_iter(tokens.iter().map(|token| match token {
        TokenTree::Group(_) => String::new(),
        other => other.to_string(),
    }));
    for (position, token) in tokens.iter_mut().enumerate() {
        if let TokenTree::Group(group) = token {
            let mut copy = Group::new(group.delimiter(), modernise(group.stream()));
            copy.set_span(group.span());
            *group = copy;
        } else if starts_generated_path(&words, position) {
            token.set_span(Span::call_site().located_at(token.span()));
        }
    }
    tokens.into_iter().collect()
}

fn starts_generated_path(words: &[String], position: usize) -> bool {
    let rest = &words[position..];
    let is_import = position > 0 && words[position - 1] == "use" && rest[0] != ":";
    if is_import {
        let mut import = rest.iter().take_while(|word| *word != ";");
        return import.any(|word| word.starts_with("__"));
    }
    // From `::core` on, each of its three tokens.
    (position.saturating_sub(2)..=position)
        .any(|start| words[start..].iter().take(3).eq([":", ":", "core"]))
}
