//! The two sides of a macro's rule: one matches tokens, and the other writes them.

use std::collections::HashMap;

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser};

use super::token::{self, Token};
use crate::BUILD;

pub enum Pattern {
    Leaf(Token),
    Group(Delimiter, Span, Vec<Pattern>),
    /// With a kind, on the side that matches.
    Variable(String, String),
    Repetition {
        inner: Vec<Pattern>,
        separator: Option<Token>,
        /// `*`, `+` or `?`
        operator: String,
    },
}

#[derive(Clone)]
pub enum Bound {
    One(Token),
    Many(Vec<Bound>),
}

pub type Bindings = HashMap<String, Bound>;

/// One way to match: what is left of the input, and what the variables hold.
type Match<'t> = (&'t [Token], Bindings);

pub fn parse(mut tokens: &[Token], has_kinds: bool) -> Option<Vec<Pattern>> {
    let mut all = Vec::new();
    while let [first, rest @ ..] = tokens {
        let is_operator = |token: &Token| matches!(token.text(), "*" | "+" | "?");
        let pattern;
        (pattern, tokens) = match (first, rest) {
            (Token::Group(delimiter, span, inner), _) => (
                Pattern::Group(*delimiter, *span, parse(inner, has_kinds)?),
                rest,
            ),
            _ if first.text() != "$" => (Pattern::Leaf(first.clone()), rest),
            (_, [Token::Group(_, _, inner), rest @ ..]) => {
                let at = rest.iter().take(2).position(is_operator)?;
                let repetition = Pattern::Repetition {
                    inner: parse(inner, has_kinds)?,
                    separator: rest[..at].first().cloned(),
                    operator: rest[at].text().to_owned(),
                };
                (repetition, &rest[at + 1..])
            }
            (_, [name, rest @ ..]) if name.text() == "crate" => (Pattern::Leaf(name.clone()), rest),
            (_, [name, _, kind, rest @ ..]) if has_kinds => (
                Pattern::Variable(name.text().to_owned(), kind.text().to_owned()),
                rest,
            ),
            (_, [name, rest @ ..]) if !has_kinds => (
                Pattern::Variable(name.text().to_owned(), String::new()),
                rest,
            ),
            _ => return None,
        };
        all.push(pattern);
    }
    Some(all)
}

fn variables(patterns: &[Pattern]) -> Vec<&String> {
    let of = |pattern| match pattern {
        &Pattern::Leaf(_) => Vec::new(),
        Pattern::Variable(name, _) => vec![name],
        Pattern::Group(.., inner) | Pattern::Repetition { inner, .. } => variables(inner),
    };
    patterns.iter().flat_map(of).collect()
}

/// Every way to match all of `input`. `None` where rustc's answer is not certain.
pub fn whole_matches(patterns: &[Pattern], input: &[Token]) -> Option<Vec<Bindings>> {
    let all = matches(patterns, input)?.into_iter();
    Some(Vec::from_iter(all.filter_map(|(rest, bindings)| {
        rest.is_empty().then_some(bindings)
    })))
}

fn matches<'t>(patterns: &[Pattern], input: &'t [Token]) -> Option<Vec<Match<'t>>> {
    let mut all = vec![(input, Bindings::new())];
    for pattern in patterns {
        for (input, earlier) in std::mem::take(&mut all) {
            for (rest, mut bindings) in matches_of(pattern, input)? {
                bindings.extend(earlier.clone());
                all.push((rest, bindings));
            }
        }
    }
    Some(all)
}

fn matches_of<'t>(pattern: &Pattern, input: &'t [Token]) -> Option<Vec<Match<'t>>> {
    Some(match (pattern, input) {
        (Pattern::Leaf(own), [first, rest @ ..]) if own.text() == first.text() => {
            vec![(rest, Bindings::new())]
        }
        (Pattern::Group(own, _, inner), [Token::Group(other, _, tokens), rest @ ..])
            if own == other =>
        {
            let all = whole_matches(inner, tokens)?.into_iter();
            all.map(|bindings| (rest, bindings)).collect()
        }
        (Pattern::Variable(name, kind), [_, ..]) => {
            let bind = |length| {
                let (own, rest) = input.split_at(length);
                let token = match matches!(&**kind, "tt" | "ident" | "lifetime") {
                    true => own[0].clone(),
                    false => Token::Fragment(
                        kind.replace("_2021", "").replace("_param", ""),
                        own.to_vec(),
                    ),
                };
                (rest, [(name.clone(), Bound::One(token))].into())
            };
            Vec::from_iter(fragment_length(kind, input)?.map(bind))
        }
        (
            Pattern::Repetition {
                inner,
                separator,
                operator,
            },
            _,
        ) => repetitions(inner, separator.as_ref(), operator, input)?,
        _ => Vec::new(),
    })
}

fn repetitions<'t>(
    inner: &[Pattern],
    separator: Option<&Token>,
    operator: &str,
    input: &'t [Token],
) -> Option<Vec<Match<'t>>> {
    let (mut all, mut pending) = (Vec::new(), vec![(input, Vec::<Bindings>::new())]);
    while let Some((input, turns)) = pending.pop() {
        if operator != "+" || !turns.is_empty() {
            let each = |name: &String| turns.iter().map(|turn| turn[name].clone()).collect();
            let names = variables(inner).into_iter();
            let bindings = names.map(|name| (name.clone(), Bound::Many(each(name))));
            all.push((input, bindings.collect()));
        }
        let next = match (separator, input) {
            _ if turns.is_empty() => input,
            _ if operator == "?" => continue,
            (None, _) => input,
            (Some(own), [first, rest @ ..]) if own.text() == first.text() => rest,
            _ => continue,
        };
        for (rest, turn) in matches(inner, next)? {
            if rest.len() < input.len() {
                pending.push((rest, [&turns[..], &[turn]].concat()));
            }
        }
    }
    Some(all)
}

/// How many tokens a fragment of this kind takes, if `input` begins with one.
fn fragment_length(kind: &str, input: &[Token]) -> Option<Option<usize>> {
    let is_word = |token: &Token| matches!(token, Token::Leaf(text, trees) if text != "_" && matches!(trees[0], TokenTree::Ident(_)));
    let parse: fn(ParseStream) -> syn::Result<()> = match (kind, input.first()?) {
        ("tt", _) => return Some(Some(1)),
        ("ident", first) => return Some(is_word(first).then_some(1)),
        ("lifetime", Token::Leaf(_, trees))
            if let [TokenTree::Punct(_), TokenTree::Ident(_)] = trees[..] =>
        {
            return Some(Some(1));
        }
        ("lifetime", _) => return Some(None),
        ("literal", Token::Fragment(own, inner)) if own == "expr" => {
            return Some((fragment_length(kind, inner)? == Some(inner.len())).then_some(1));
        }
        (_, Token::Fragment(own, _)) if own != kind && (kind, &**own) != ("expr", "literal") => {
            return None;
        }
        // These depend on the edition.
        ("expr" | "expr_2021", first) if matches!(first.text(), "_" | "const" | "let") => {
            return None;
        }
        ("expr" | "expr_2021", _) => |input| input.parse::<syn::Expr>().map(drop),
        ("pat", _) if BUILD.edition >= 2021 => {
            |input| syn::Pat::parse_multi_with_leading_vert(input).map(drop)
        }
        ("pat" | "pat_param", _) => |input| syn::Pat::parse_single(input).map(drop),
        ("ty", _) => |input| input.parse::<syn::Type>().map(drop),
        ("path", _) => |input| input.parse::<syn::Path>().map(drop),
        ("literal", _) => |input| input.parse::<syn::Lit>().map(drop),
        ("block", _) => |input| input.parse::<syn::Block>().map(drop),
        ("item", _) => |input| input.parse::<syn::Item>().map(drop),
        ("meta", _) => |input| input.parse::<syn::Meta>().map(drop),
        ("vis", _) => |input| input.parse::<syn::Visibility>().map(drop),
        _ => return None,
    };
    let opaque = |_: &str, inner| Group::new(Delimiter::None, inner).into_token_stream();
    let with_rest = |input: ParseStream| parse(input).and_then(|()| input.parse::<TokenStream>());
    let Ok(rest) = with_rest.parse2(token::write(input, &opaque)) else {
        return Some(None);
    };
    let left = rest.into_iter().count();
    let is_rest = |&at: &usize| input[at..].iter().map(Token::width).sum::<usize>() == left;
    (0..=input.len()).find(is_rest).map(Some)
}

pub fn transcribe(
    patterns: &[Pattern],
    bindings: &Bindings,
    own: &mut dyn FnMut(&mut Token, &[Token]),
) -> Option<Vec<Token>> {
    let mut all = Vec::new();
    for pattern in patterns {
        let mut token = match pattern {
            Pattern::Leaf(token) => token.clone(),
            Pattern::Group(delimiter, span, inner) => {
                Token::Group(*delimiter, *span, transcribe(inner, bindings, own)?)
            }
            Pattern::Variable(name, _) => {
                let Bound::One(token) = bindings.get(name)? else {
                    return None;
                };
                all.push(token.clone());
                continue;
            }
            Pattern::Repetition {
                inner, separator, ..
            } => {
                for (turn, bindings) in turns(inner, bindings)?.iter().enumerate() {
                    if let Some(mut separator) = separator.clone().filter(|_| turn > 0) {
                        own(&mut separator, &all);
                        all.push(separator);
                    }
                    all.extend(transcribe(inner, bindings, own)?);
                }
                continue;
            }
        };
        own(&mut token, &all);
        all.push(token);
    }
    Some(all)
}

/// The bindings for each turn of a repetition.
fn turns(inner: &[Pattern], bindings: &Bindings) -> Option<Vec<Bindings>> {
    let names = variables(inner);
    let count = names.iter().find_map(|&name| match bindings.get(name)? {
        Bound::Many(all) => Some(all.len()),
        Bound::One(_) => None,
    })?;
    let at = |turn: usize| {
        let bind = |name: &&String| match bindings.get(*name)? {
            Bound::Many(all) => Some((String::clone(name), all.get(turn)?.clone())),
            one => Some((String::clone(name), one.clone())),
        };
        names.iter().map(bind).collect()
    };
    (0..count).map(at).collect()
}
