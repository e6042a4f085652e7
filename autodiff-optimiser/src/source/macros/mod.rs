//! The crate's own `macro_rules!`, where they are called for items. Any doubt leaves a call to the survey.

mod pattern;
#[cfg(test)]
mod tests;
mod token;

use std::collections::HashSet;

use proc_macro2::{Delimiter, TokenStream};
use quote::quote;
use syn::visit::{self, Visit};

use super::words;
use crate::among;
use pattern::Pattern;
use token::Token;

/// Matching takes time quadratic in the first, and a macro may call itself for each token.
const MAX_TOKENS: usize = 1000;
const MAX_CALLS: usize = 256;

/// The macros in textual scope, in the order of their definitions.
#[derive(Default)]
pub struct Macros(Vec<(String, Option<Vec<Arm>>)>);

struct Arm {
    matcher: Vec<Pattern>,
    transcriber: Vec<Pattern>,
}

/// One call, with those that it leads to.
struct Expansion<'m> {
    macros: &'m Macros,
    calls: usize,
    /// The names that both a macro and its caller wrote. As variables, hygiene would tell them apart.
    shared: HashSet<String>,
}

impl Macros {
    /// One whose `rules` are not certain still hides the earlier ones of its name.
    pub fn define(&mut self, name: String, rules: Option<TokenStream>) {
        let arm = |tokens: &[Token]| match tokens {
            [Token::Group(.., matcher), _, Token::Group(.., transcriber)] => Some(Arm {
                matcher: pattern::parse(matcher, true)?,
                transcriber: pattern::parse(transcriber, false)?,
            }),
            _ => None,
        };
        let arms = rules.and_then(|rules| {
            let tokens = token::read(rules);
            let arms = tokens.split(|own| own.text() == ";");
            let arms = Vec::from_iter(arms.filter(|own| !own.is_empty()));
            // A `#[cfg]` among the arguments has been applied already, and could have chosen the arm.
            let takes_attributes =
                |arm: &&[Token]| token::write(&arm[..1], &spliced).to_string().contains('#');
            let is_certain = arms.len() == 1 || !arms.iter().any(takes_attributes);
            arms.into_iter()
                .map(arm)
                .collect::<Option<_>>()
                .filter(|_| is_certain)
        });
        self.0.push((name, arms));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Keeps the first `count`.
    pub fn end_scope(&mut self, count: usize) {
        self.0.truncate(count);
    }

    /// After definitions that were not read, and may hide any.
    pub fn forget(&mut self) {
        self.0.iter_mut().for_each(|(_, arms)| *arms = None);
    }

    fn named(&self, name: &str) -> Option<&[Arm]> {
        self.0.iter().rfind(|(own, _)| own == name)?.1.as_deref()
    }

    /// The items that a call such as `name!(..);` stands for.
    pub fn expand(&self, call: TokenStream) -> Option<TokenStream> {
        let mut expansion = Expansion {
            macros: self,
            calls: 0,
            shared: HashSet::new(),
        };
        let items = expansion.items(&token::read(call))?;
        (expansion.calls > 0).then_some(())?;
        let items = token::write(&items, &spliced);
        let mut variables = Variables::default();
        variables.visit_file(&syn::parse2(items.clone()).ok()?);
        let is_plain = variables.0.is_disjoint(&expansion.shared)
            && !words(items.clone()).iter().any(|own| own == "macro_rules");
        is_plain.then_some(items)
    }
}

impl Expansion<'_> {
    fn items(&mut self, mut tokens: &[Token]) -> Option<Vec<Token>> {
        let mut items = Vec::new();
        while let [first, rest @ ..] = tokens {
            let begins_item = items.last().is_none_or(|last: &Token| {
                last.text() == ";" || matches!(last, Token::Group(Delimiter::Brace, ..))
            });
            match rest {
                [bang, Token::Group(_, _, given), rest @ ..]
                    if begins_item
                        && bang.text() == "!"
                        && let Some(arms) = self.macros.named(first.text()) =>
                {
                    let written = self.call(arms, given)?;
                    items.extend(self.items(&written)?);
                    let is_closed = rest.first().is_some_and(|own| own.text() == ";");
                    tokens = &rest[usize::from(is_closed)..];
                }
                _ => {
                    items.push(first.clone());
                    tokens = rest;
                }
            }
        }
        Some(items)
    }

    fn call(&mut self, arms: &[Arm], given: &[Token]) -> Option<Vec<Token>> {
        self.calls += 1;
        if self.calls > MAX_CALLS || size(given) > MAX_TOKENS {
            return None;
        }
        for arm in arms {
            if let Some(bindings) = pattern::whole_matches(&arm.matcher, given)?.pop() {
                let (given, mut own) = (words(token::write(given, &spliced)), Vec::new());
                leaves(&arm.transcriber, &mut own);
                self.shared.extend(
                    given
                        .into_iter()
                        .filter(|name| own.contains(&name.trim_start_matches("r#"))),
                );
                return pattern::transcribe(&arm.transcriber, &bindings);
            }
        }
        None
    }
}

fn size(tokens: &[Token]) -> usize {
    let of = |token: &Token| match token {
        Token::Leaf(..) => 1,
        Token::Group(.., inner) | Token::Fragment(_, inner) => 1 + size(inner),
    };
    tokens.iter().map(of).sum()
}

/// A label counts without its mark.
fn leaves<'p>(patterns: &'p [Pattern], all: &mut Vec<&'p str>) {
    for pattern in patterns {
        match pattern {
            Pattern::Leaf(token) => all.push(
                token
                    .text()
                    .trim_start_matches('\'')
                    .trim_start_matches("r#"),
            ),
            Pattern::Group(.., inner) | Pattern::Repetition { inner, .. } => leaves(inner, all),
            Pattern::Variable(..) => {}
        }
    }
}

/// Parentheses keep a fragment together.
fn spliced(kind: &str, tokens: TokenStream) -> TokenStream {
    let texts = Vec::from_iter(tokens.clone().into_iter().map(|own| own.to_string()));
    let may_fall_apart = match kind {
        "expr" | "literal" | "pat" => texts.len() > 1,
        "ty" => texts.iter().any(|own| among(own, "+ dyn impl fn")),
        _ => false,
    };
    if may_fall_apart {
        quote!((#tokens))
    } else {
        tokens
    }
}

/// The names of variables and labels.
#[derive(Default)]
struct Variables(HashSet<String>);

impl Visit<'_> for Variables {
    fn visit_pat_ident(&mut self, binder: &syn::PatIdent) {
        self.0.insert(binder.ident.to_string());
        visit::visit_pat_ident(self, binder);
    }

    fn visit_label(&mut self, label: &syn::Label) {
        self.0.insert(label.name.ident.to_string());
    }

    // Its arguments may bind any of their names.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let (text, names) = (call.tokens.to_string(), words(call.tokens.clone()));
        if call.path.is_ident("matches") || text.contains(['|', '{']) {
            self.0.extend(names);
        }
    }
}
