//! Tokens as `macro_rules!` sees them: an operator is one, and so is a fragment that a macro has matched.

use proc_macro2::{Delimiter, Group, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;

#[rustfmt::skip]
const OPERATORS: &[&str] = &[
    "&&", "||", "<<", ">>", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>=",
    "==", "!=", ">=", "<=", "..", "...", "..=", "::", "->", "=>", "<-",
];

#[derive(Clone)]
pub enum Token {
    /// Its text, and the trees that make it.
    Leaf(String, Vec<TokenTree>),
    Group(Delimiter, Span, Vec<Token>),
    /// With its kind, such as `expr`.
    Fragment(String, Vec<Token>),
}

impl Token {
    /// Empty unless it is a leaf.
    pub fn text(&self) -> &str {
        match self {
            Token::Leaf(text, _) => text,
            _ => "",
        }
    }

    /// How many trees it is.
    pub(super) fn width(&self) -> usize {
        match self {
            Token::Leaf(_, trees) => trees.len(),
            _ => 1,
        }
    }
}

/// An invisible group is taken for an expression that another macro has matched.
pub fn read(tokens: TokenStream) -> Vec<Token> {
    let (mut all, mut is_joint) = (Vec::new(), false);
    for tree in tokens {
        let follows_mark = std::mem::replace(
            &mut is_joint,
            matches!(&tree, TokenTree::Punct(mark) if mark.spacing() == Spacing::Joint),
        );
        match (tree, all.last_mut()) {
            (TokenTree::Group(own), _) if own.delimiter() == Delimiter::None => {
                all.push(Token::Fragment("expr".to_owned(), read(own.stream())))
            }
            (TokenTree::Group(own), _) => all.push(Token::Group(
                own.delimiter(),
                own.span(),
                read(own.stream()),
            )),
            (tree, Some(Token::Leaf(text, trees)))
                if follows_mark
                    && (text == "'" || OPERATORS.contains(&&*format!("{text}{tree}"))) =>
            {
                *text += &tree.to_string();
                trees.push(tree);
            }
            // It may have been written raw, which matching tells apart.
            (TokenTree::Ident(name), _) => all.push(Token::Leaf(
                name.span()
                    .source_text()
                    .filter(|text| name.unraw() == text.trim_start_matches("r#"))
                    .unwrap_or_else(|| name.to_string()),
                vec![name.into()],
            )),
            (tree, _) => all.push(Token::Leaf(tree.to_string(), vec![tree])),
        }
    }
    all
}

/// `fragment` writes a fragment of the given kind, whose tokens are written already.
pub fn write(tokens: &[Token], fragment: &dyn Fn(&str, TokenStream) -> TokenStream) -> TokenStream {
    let one = |token: &Token| match token {
        Token::Leaf(_, trees) => {
            let mut trees = trees.clone();
            // It may come to stand before another mark.
            if let Some(TokenTree::Punct(last)) = trees.last_mut() {
                let span = last.span();
                *last = Punct::new(last.as_char(), Spacing::Alone);
                last.set_span(span);
            }
            trees.into_iter().collect()
        }
        Token::Group(delimiter, span, inner) => {
            let mut group = Group::new(*delimiter, write(inner, fragment));
            group.set_span(*span);
            group.into_token_stream()
        }
        Token::Fragment(kind, inner) => fragment(kind, write(inner, fragment)),
    };
    tokens.iter().map(one).collect()
}
