//! Matching the arguments of a macro against one rule. rustc refuses a call that would need a look ahead.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, Result};

use super::rules::{Piece, variables};

#[derive(Clone)]
pub enum Capture {
    One(TokenStream),
    Many(Vec<Capture>),
}

pub type Captures = HashMap<Ident, Capture>;

/// The kinds of fragment that are matched as rustc does, and stay whole when they are handed on.
const OPAQUE_OR_SINGLE: [&str; 6] = ["expr", "expr_2021", "literal", "ident", "lifetime", "tt"];
/// These are matched as rustc does, but another macro would see their tokens.
const TRANSPARENT: [&str; 5] = ["ty", "path", "block", "pat", "pat_param"];

fn has_kind(pattern: &[Piece], test: &dyn Fn(&str) -> bool) -> bool {
    pattern.iter().any(|piece| match piece {
        Piece::Token(_) => false,
        Piece::Variable(_, kind) => kind.as_ref().is_some_and(|own| test(&own.to_string())),
        Piece::Group(_, pieces) | Piece::Repetition { pieces, .. } => has_kind(pieces, test),
    })
}

/// Whether a failure to match may be only this module's.
pub fn is_unsupported(pattern: &[Piece]) -> bool {
    has_kind(pattern, &|kind| {
        !OPAQUE_OR_SINGLE.contains(&kind) && !TRANSPARENT.contains(&kind)
    })
}

pub fn shows_fragments(pattern: &[Piece]) -> bool {
    has_kind(pattern, &|kind| TRANSPARENT.contains(&kind))
}

pub fn captures(pattern: &[Piece], arguments: TokenStream) -> Option<Captures> {
    let mut found = Captures::new();
    whole(pattern, arguments, &mut found).ok().map(|()| found)
}

fn whole(pattern: &[Piece], tokens: TokenStream, found: &mut Captures) -> Result<()> {
    (|input: ParseStream| sequence(pattern, input, found)).parse2(tokens)
}

fn sequence(pattern: &[Piece], input: ParseStream, found: &mut Captures) -> Result<()> {
    for piece in pattern {
        match piece {
            Piece::Token(expected) => token(expected, input)?,
            Piece::Group(delimiter, inner) => match input.parse()? {
                TokenTree::Group(group) if group.delimiter() == *delimiter => {
                    whole(inner, group.stream(), found)?
                }
                _ => return Err(input.error("another token")),
            },
            Piece::Variable(name, kind) => {
                let kind = kind.as_ref().map(Ident::to_string).unwrap_or_default();
                found.insert(name.clone(), Capture::One(fragment(&kind, input)?));
            }
            Piece::Repetition {
                pieces,
                separator,
                count,
            } => {
                let turns = repetition(pieces, separator, *count, input);
                if *count == '+' && turns.is_empty() {
                    return Err(input.error("no repetition"));
                }
                for name in variables(pieces) {
                    let each = turns.iter().map(|turn| turn[name].clone());
                    found.insert(name.clone(), Capture::Many(each.collect()));
                }
            }
        }
    }
    Ok(())
}

fn repetition(
    pieces: &[Piece],
    separator: &[TokenTree],
    count: char,
    input: ParseStream,
) -> Vec<Captures> {
    let mut turns = Vec::new();
    while !input.is_empty() && (count != '?' || turns.is_empty()) {
        let (ahead, mut turn) = (input.fork(), Captures::new());
        let is_separated =
            turns.is_empty() || separator.iter().all(|mark| token(mark, &ahead).is_ok());
        if !is_separated
            || sequence(pieces, &ahead, &mut turn).is_err()
            || ahead.cursor() == input.cursor()
        {
            break;
        }
        input.advance_to(&ahead);
        turns.push(turn);
    }
    turns
}

/// A fragment that another macro has captured is a group, and equals no token.
fn token(expected: &TokenTree, input: ParseStream) -> Result<()> {
    match input.parse::<TokenTree>()? {
        TokenTree::Group(_) => Err(input.error("a group")),
        other if other.to_string() == expected.to_string() => Ok(()),
        _ => Err(input.error("another token")),
    }
}

fn fragment(kind: &str, input: ParseStream) -> Result<TokenStream> {
    let opaque = |tokens| Group::new(Delimiter::None, tokens).into_token_stream();
    let is_opaque = input.cursor().group(Delimiter::None).is_some();
    Ok(match kind {
        "expr" | "expr_2021" if is_opaque && ends_after_one(input) => {
            input.parse::<TokenTree>()?.into()
        }
        "expr" | "expr_2021" => opaque(input.parse::<syn::Expr>()?.into_token_stream()),
        "literal" => opaque(input.parse::<syn::Lit>()?.into_token_stream()),
        "ident" if !is_opaque && !input.peek(syn::Token![_]) => {
            Ident::parse_any(input)?.into_token_stream()
        }
        "ty" => input.parse::<syn::Type>()?.into_token_stream(),
        "path" => input.parse::<syn::Path>()?.into_token_stream(),
        "block" => input.parse::<syn::Block>()?.into_token_stream(),
        "pat" => syn::Pat::parse_multi_with_leading_vert(input)?.into_token_stream(),
        "pat_param" => syn::Pat::parse_single(input)?.into_token_stream(),
        "lifetime" => input.parse::<syn::Lifetime>()?.into_token_stream(),
        "tt" => token_tree(input)?,
        _ => return Err(input.error("another fragment")),
    })
}

fn ends_after_one(input: ParseStream) -> bool {
    let rest = input.cursor().token_tree().map(|(_, rest)| rest);
    rest.is_some_and(|rest| {
        rest.eof()
            || rest
                .punct()
                .is_some_and(|(mark, _)| ",;".contains(mark.as_char()))
    })
}

/// To rustc, an operator of several characters is one token, and so is a lifetime.
fn token_tree(input: ParseStream) -> Result<TokenStream> {
    const GLUED: &str =
        ":: -> => == != <= >= && || += -= *= /= %= ^= &= |= << >> <<= >>= .. ..= ...";
    let mut tokens = vec![input.parse::<TokenTree>()?];
    while let Some(TokenTree::Punct(last)) = tokens.last()
        && last.spacing() == Spacing::Joint
        && let Some((next, _)) = input.cursor().token_tree()
    {
        let text: String = tokens
            .iter()
            .chain([&next])
            .map(TokenTree::to_string)
            .collect();
        if last.as_char() != '\'' && !GLUED.split(' ').any(|glued| glued == text) {
            break;
        }
        tokens.push(input.parse()?);
    }
    Ok(tokens.into_iter().collect())
}
