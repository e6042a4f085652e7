//! Writing out the body of a rule.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};

use super::matcher::{Capture, Captures};
use super::rules::{Piece, variables};

/// The macro's own tokens get `span`, and its own words go through `rename` unless they name a member.
pub fn transcribe(
    body: &[Piece],
    captures: &Captures,
    span: Span,
    rename: &dyn Fn(&Ident) -> Ident,
) -> Option<TokenStream> {
    let mut written: Vec<TokenTree> = Vec::new();
    let own = |token: &TokenTree| {
        let mut token = token.clone();
        token.set_span(span);
        token
    };
    for piece in body {
        match piece {
            Piece::Token(TokenTree::Ident(word)) if !ends_in_member_access(&written) => {
                written.push(own(&rename(word).into()));
            }
            Piece::Token(token) => written.push(own(token)),
            Piece::Group(delimiter, inner) => {
                let inner = transcribe(inner, captures, span, rename)?;
                written.push(own(&Group::new(*delimiter, inner).into()));
            }
            Piece::Variable(name, _) => match captures.get(name)? {
                Capture::One(tokens) => written.extend(tokens.clone()),
                Capture::Many(_) => return None,
            },
            Piece::Repetition {
                pieces, separator, ..
            } => {
                for (position, turn) in turns(pieces, captures)?.iter().enumerate() {
                    written.extend(separator.iter().filter(|_| position > 0).map(own));
                    written.extend(transcribe(pieces, turn, span, rename)?);
                }
            }
        }
    }
    Some(written.into_iter().collect())
}

/// What the variables stand for in each turn of a repetition.
fn turns(pieces: &[Piece], captures: &Captures) -> Option<Vec<Captures>> {
    let mut turns = None;
    for name in variables(pieces) {
        if let Capture::Many(each) = captures.get(name)? {
            let turns = turns.get_or_insert_with(|| vec![captures.clone(); each.len()]);
            for (turn, capture) in turns.iter_mut().zip(each) {
                turn.insert(name.clone(), capture.clone());
            }
        }
    }
    turns
}

/// Whether it ends in `.` or `::`, and not in `..` or `:`.
fn ends_in_member_access(written: &[TokenTree]) -> bool {
    let mut marks = written.iter().rev().map(|token| match token {
        TokenTree::Punct(mark) => mark.as_char(),
        _ => ' ',
    });
    match (marks.next(), marks.next()) {
        (Some('.'), before) => before != Some('.'),
        last_two => last_two == (Some(':'), Some(':')),
    }
}
