//! One pass over the tokens of an item, without recursion, before anything that recurses sees them.

use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use syn::{Error, Result};

/// Parsing takes the most stack for each level of brackets.
const MAX_BRACKETS: usize = 100;
/// Each operator or method of a chain is a level of the syntax tree.
const MAX_CHAIN: usize = 1_000;
const MAX_STATEMENTS: usize = 5_000;

/// What the item has, so that work which it does not need can be skipped.
#[derive(Default)]
pub struct Survey {
    pub has_attributes_inside: bool,
    pub has_invisible_groups: bool,
}

pub fn survey(item: TokenStream) -> Result<Survey> {
    let refuse = |span: Span, excess: String| {
        Err(Error::new(
            span,
            format!("{excess}: move part of it into a `let` or another #[differentiate] function"),
        ))
    };
    let (mut survey, mut statements) = (Survey::default(), 0);
    // With the brackets around each, and the links of the chains that it lies in.
    let mut pending = vec![(item, 0, 0)];
    while let Some((tokens, depth, outer_links)) = pending.pop() {
        let (mut links, mut follows_block) = (outer_links, false);
        for token in tokens {
            let after_block = std::mem::take(&mut follows_block);
            match &token {
                TokenTree::Group(group) if depth == MAX_BRACKETS => {
                    return refuse(
                        group.span_open(),
                        format!("this is inside more than {MAX_BRACKETS} brackets"),
                    );
                }
                TokenTree::Group(group) => {
                    survey.has_invisible_groups |= group.delimiter() == Delimiter::None;
                    follows_block = group.delimiter() == Delimiter::Brace;
                    links += 1;
                    pending.push((group.stream(), depth + 1, links));
                }
                TokenTree::Punct(mark) if matches!(mark.as_char(), ';' | ',') => {
                    statements += usize::from(mark.as_char() == ';');
                    links = outer_links;
                }
                TokenTree::Punct(mark) => {
                    survey.has_attributes_inside |= depth > 0 && mark.as_char() == '#';
                    links += 1;
                }
                TokenTree::Ident(word) if after_block && word == "else" => {}
                _ if after_block => links = outer_links,
                _ => {}
            }
            if links > MAX_CHAIN {
                return refuse(
                    token.span(),
                    format!("this expression chains more than {MAX_CHAIN} operators and brackets"),
                );
            }
            if statements > MAX_STATEMENTS {
                let message = format!(
                    "#[differentiate] takes at most {MAX_STATEMENTS} statements in one item: split it into several"
                );
                return Err(Error::new(Span::call_site(), message));
            }
        }
    }
    Ok(survey)
}
