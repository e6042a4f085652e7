//! The rules of a macro, as trees.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

pub struct Rule {
    pub pattern: Vec<Piece>,
    pub body: Vec<Piece>,
}

pub enum Piece {
    Token(TokenTree),
    Group(Delimiter, Vec<Piece>),
    /// `$name`, and in a pattern the kind of its fragment.
    Variable(Ident, Option<Ident>),
    Repetition {
        pieces: Vec<Piece>,
        separator: Vec<TokenTree>,
        /// `*`, `+` or `?`
        count: char,
    },
}

pub fn parse(rules: TokenStream) -> Option<Vec<Rule>> {
    let groups: Vec<_> = rules
        .into_iter()
        .filter_map(|token| match token {
            TokenTree::Group(group) => Some(group.stream()),
            _ => None,
        })
        .collect();
    let rule = |sides: &[TokenStream]| {
        Some(Rule {
            pattern: pieces(sides[0].clone(), true)?,
            body: pieces(sides.get(1)?.clone(), false)?,
        })
    };
    groups.chunks(2).map(rule).collect()
}

fn pieces(tokens: TokenStream, is_pattern: bool) -> Option<Vec<Piece>> {
    let (mut tokens, mut found) = (tokens.into_iter(), Vec::new());
    while let Some(token) = tokens.next() {
        found.push(match token {
            TokenTree::Group(group) => {
                Piece::Group(group.delimiter(), pieces(group.stream(), is_pattern)?)
            }
            TokenTree::Punct(mark) if mark.as_char() == '$' => match tokens.next()? {
                TokenTree::Ident(name) if name == "crate" => Piece::Token(name.into()),
                TokenTree::Ident(name) if !is_pattern => Piece::Variable(name, None),
                TokenTree::Ident(name) => match tokens.nth(1)? {
                    TokenTree::Ident(kind) => Piece::Variable(name, Some(kind)),
                    _ => return None,
                },
                TokenTree::Group(group) => {
                    repetition(pieces(group.stream(), is_pattern)?, &mut tokens)?
                }
                _ => return None,
            },
            other => Piece::Token(other),
        });
    }
    Some(found)
}

/// Reads what follows `$(..)`. As in rustc, a `*`, a `+` or a `?` is never the separator.
fn repetition(pieces: Vec<Piece>, tokens: &mut impl Iterator<Item = TokenTree>) -> Option<Piece> {
    let mut separator = Vec::new();
    loop {
        match tokens.next()? {
            TokenTree::Punct(mark) if "*+?".contains(mark.as_char()) => {
                return Some(Piece::Repetition {
                    pieces,
                    separator,
                    count: mark.as_char(),
                });
            }
            other => separator.push(other),
        }
    }
}

/// The names of the variables in `pieces`, at any depth.
pub fn variables(pieces: &[Piece]) -> Vec<&Ident> {
    let of = |piece| match piece {
        &Piece::Token(_) => Vec::new(),
        Piece::Variable(name, _) => vec![name],
        Piece::Group(_, pieces) | Piece::Repetition { pieces, .. } => variables(pieces),
    };
    pieces.iter().flat_map(of).collect()
}
