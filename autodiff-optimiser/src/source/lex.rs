//! From a file to its tokens.

use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Ident;
use syn::ext::IdentExt;

use super::{BUILD, conditions};

pub fn lex(path: &Path) -> Option<TokenStream> {
    let file = fs::read_to_string(path).ok()?;
    let text = file.trim_start_matches('\u{feff}');
    let has_shebang = text.starts_with("#!") && !text[2..].trim_start().starts_with('[');
    let text = if has_shebang {
        &text[text.find('\n')?..]
    } else {
        text
    };
    lex_text(text)
}

pub fn lex_text(text: &str) -> Option<TokenStream> {
    let tokens = conditions::applied(text.replace("\r\n", "\n").parse().ok()?, &BUILD);
    Some(if text.contains("r#") || text.contains("gen") {
        spelled_alike(tokens)
    } else {
        tokens
    })
}

/// Makes an identifier raw only if it is a keyword, as `gen` is in generated code of any edition.
fn spelled_alike(tokens: TokenStream) -> TokenStream {
    let respell = |token: TokenTree| match token {
        TokenTree::Group(group) => {
            let mut respelled = Group::new(group.delimiter(), spelled_alike(group.stream()));
            respelled.set_span(group.span());
            respelled.into()
        }
        TokenTree::Ident(name) if name.unraw() == "gen" => {
            Ident::new_raw("gen", name.span()).into()
        }
        TokenTree::Ident(name)
            if name.unraw() != name
                && syn::parse2::<Ident>(name.unraw().into_token_stream()).is_ok() =>
        {
            name.unraw().into()
        }
        other => other,
    };
    tokens.into_iter().map(respell).collect()
}

/// A group stands as its brackets.
pub fn text(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => "{}".to_owned(),
        TokenTree::Group(group) if group.delimiter() == Delimiter::Bracket => "[]".to_owned(),
        TokenTree::Group(_) => "()".to_owned(),
        other => other.to_string(),
    }
}
