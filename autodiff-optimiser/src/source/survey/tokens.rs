//! What can be told from a run of tokens alone.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::among;
use crate::ir::Scalar;
use crate::source::lex::text;
use crate::source::words;

/// The names in each `of = path` in an attribute.
pub fn ruled_in(attribute: TokenStream) -> Vec<String> {
    let (mut names, texts) = (
        Vec::new(),
        Vec::from_iter(attribute.clone().into_iter().map(|token| text(&token))),
    );
    for argument in texts.split(|text| text == ",") {
        match &Vec::from_iter(argument.iter().map(String::as_str))[..] {
            ["of", "=", .., "$", _] => names.push("$".to_owned()),
            ["of", "=", path @ ..] => names.extend(path.iter().map(|&name| name.to_owned())),
            _ => {}
        }
    }
    for token in attribute {
        if let TokenTree::Group(inner) = token {
            names.extend(ruled_in(inner.stream()));
        }
    }
    names
}

/// `use<..>` is a bound.
pub fn is_import(heading: &[&str]) -> bool {
    let after = heading.iter().position(|word| *word == "use");
    after.is_some_and(|at| heading.get(at + 1) != Some(&"<"))
}

/// Looks into macro calls and repetitions too. A macro call among them adds `!`, a name that a macro is
/// given `$`, and one that it puts together `*`.
pub fn members_in(body: TokenStream) -> Vec<String> {
    fn nested(tokens: TokenStream, members: &mut Vec<String>) {
        let mut previous = String::new();
        for token in tokens {
            let is_name = among(
                &std::mem::replace(&mut previous, text(&token)),
                "fn const type",
            );
            match token {
                TokenTree::Group(group) if is_name && group.delimiter() == Delimiter::Bracket => {
                    members.push("*".to_owned())
                }
                TokenTree::Group(group) => nested(group.stream(), members),
                _ if is_name => members.push(previous.clone()),
                _ => {}
            }
        }
    }
    let texts: Vec<String> = body.clone().into_iter().map(|token| text(&token)).collect();
    let is_call = |pair: &[String]| pair[0] == "!" && among(&pair[1], "() [] {}");
    let is_given = |at: usize| texts[at] == "$" && (at == 0 || among(&texts[at - 1], "; {}"));
    let mut members = Vec::from_iter(texts.windows(2).any(is_call).then(|| "!".to_owned()));
    members.extend((0..texts.len()).any(is_given).then(|| "$".to_owned()));
    nested(body, &mut members);
    members
}

/// The identifiers that a macro may declare, because they are given to it alone.
pub fn bare_arguments(arguments: TokenStream) -> Vec<String> {
    let texts: Vec<String> = arguments.into_iter().map(|token| text(&token)).collect();
    let alone = texts
        .split(|text| among(text, ", ; = >"))
        .filter_map(|argument| match argument {
            [only] if Scalar::named(only).is_none() => Some(only.clone()),
            _ => None,
        });
    alone.collect()
}

fn attributes(item: &[TokenTree]) -> impl Iterator<Item = TokenStream> {
    item.windows(2).filter_map(|pair| match pair {
        [TokenTree::Punct(mark), TokenTree::Group(group)] if mark.as_char() == '#' => {
            Some(group.stream())
        }
        _ => None,
    })
}

pub fn attribute_words(item: &[TokenTree]) -> impl Iterator<Item = Vec<String>> {
    attributes(item).map(words)
}

/// What `#[path]` gives, also inside `#[cfg_attr]`.
pub fn written_paths(item: &[TokenTree]) -> impl Iterator<Item = String> {
    fn paths(attribute: TokenStream) -> Vec<String> {
        let tokens: Vec<TokenTree> = attribute.into_iter().collect();
        let at = |at: usize| match &tokens[at..] {
            [TokenTree::Group(inner), ..] => paths(inner.stream()),
            [TokenTree::Ident(key), _, TokenTree::Literal(path), ..]
                if key == "path"
                    && let syn::Lit::Str(path) = syn::Lit::new(path.clone()) =>
            {
                vec![path.value()]
            }
            _ => Vec::new(),
        };
        (0..tokens.len()).flat_map(at).collect()
    }
    attributes(item).flat_map(paths)
}
