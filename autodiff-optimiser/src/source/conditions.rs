//! `#[cfg]` and `#[cfg_attr]`, as far as rustc's command line decides them.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use syn::Attribute;

use autodiff_source::Build;

/// Takes away the conditions that hold, and documentation. One that fails becomes `#[cfg(false)]`.
pub fn applied(tokens: TokenStream, build: &Build) -> TokenStream {
    let mut kept: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            kept.push(token);
            continue;
        };
        let marks = match &kept[..] {
            _ if group.delimiter() != Delimiter::Bracket => 0,
            [.., hash] if is_mark(hash, '#') => 1,
            [.., hash, bang] if is_mark(hash, '#') && is_mark(bang, '!') => 2,
            _ => 0,
        };
        let (marks, contents) = match kept.split_off(kept.len() - marks) {
            none if none.is_empty() => (none, vec![applied(group.stream(), build)]),
            marks => (marks, in_effect(group.stream(), build)),
        };
        for content in contents {
            let mut own = Group::new(group.delimiter(), content);
            own.set_span(group.span());
            kept.extend(marks.iter().cloned().chain([own.into()]));
        }
    }
    kept.into_iter().collect()
}

pub fn is_off(attributes: &[Attribute]) -> bool {
    super::has_attribute(attributes, "cfg", "false")
}

pub fn is_mark(token: &TokenTree, mark: char) -> bool {
    matches!(token, TokenTree::Punct(own) if own.as_char() == mark)
}

fn in_effect(attribute: TokenStream, build: &Build) -> Vec<TokenStream> {
    let tokens: Vec<TokenTree> = attribute.clone().into_iter().collect();
    match &tokens[..] {
        [TokenTree::Ident(name), ..] if name == "doc" => Vec::new(),
        [TokenTree::Ident(name), TokenTree::Group(inner)]
            if (name == "cfg" || name == "cfg_attr")
                && let [condition, given @ ..] = &arguments(inner)[..] =>
        {
            let given = given
                .iter()
                .flat_map(|own| in_effect(own.iter().cloned().collect(), build));
            let given: Vec<_> = given.collect();
            match (holds(condition, build), name == "cfg") {
                (Some(true), _) => given,
                (Some(false), true) => vec![quote!(cfg(false))],
                (Some(false), false) => Vec::new(),
                (None, false) if given.is_empty() => given,
                (None, _) => vec![attribute],
            }
        }
        _ => vec![attribute],
    }
}

fn arguments(list: &Group) -> Vec<Vec<TokenTree>> {
    let tokens: Vec<TokenTree> = list.stream().into_iter().collect();
    let arguments = tokens.split(|token| is_mark(token, ','));
    arguments
        .filter(|own| !own.is_empty())
        .map(<[_]>::to_vec)
        .collect()
}

/// `None` if it depends on the target, which the command line need not name.
fn holds(condition: &[TokenTree], build: &Build) -> Option<bool> {
    let [TokenTree::Ident(name), rest @ ..] = condition else {
        return None;
    };
    match (name.to_string().as_str(), rest) {
        ("not", [TokenTree::Group(inner)]) => Some(!holds(arguments(inner).first()?, build)?),
        (name @ ("any" | "all"), [TokenTree::Group(inner)]) => {
            let parts: Vec<_> = arguments(inner)
                .iter()
                .map(|own| holds(own, build))
                .collect();
            let deciding = Some(name == "any");
            if parts.contains(&deciding) {
                deciding
            } else {
                (!parts.contains(&None)).then_some(name == "all")
            }
        }
        ("true", []) => Some(true),
        // The fast path exists only without debug assertions.
        ("false" | "debug_assertions", []) => Some(false),
        (name @ ("test" | "doc" | "docsrs"), []) => Some(build.options.contains(name)),
        ("feature", [_, TokenTree::Literal(value)])
            if let syn::Lit::Str(value) = syn::Lit::new(value.clone()) =>
        {
            Some(
                build
                    .options
                    .contains(&format!("feature=\"{}\"", value.value())),
            )
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_command_line_says_is_decided() {
        let line = ["rustc", "--cfg", "feature=\"std\""].map(str::to_owned);
        let build = Build::of(line.to_vec());
        let applied = |text: &str| {
            applied(text.parse().unwrap(), &build)
                .to_string()
                .replace(' ', "")
        };
        assert_eq!(applied("#[cfg(all(feature = \"std\", not(test)))] a"), "a");
        assert_eq!(applied("{ #[cfg(all(unix, test))] a }"), "{#[cfg(false)]a}");
        assert_eq!(
            applied("#[cfg(any(unix, test))] a"),
            "#[cfg(any(unix,test))]a"
        );
        assert_eq!(
            applied("#[cfg_attr(feature = \"std\", b, c)] a"),
            "#[b]#[c]a"
        );
        assert_eq!(
            applied("#![cfg_attr(feature = \"serde\", b)] /** Text. */ a"),
            "a"
        );
    }
}
