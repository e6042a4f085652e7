//! The crate's own `macro_rules!`. Any doubt leaves a call as it is, and so to the survey.

mod bodies;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::rc::Rc;

use autodiff_source::macro_rules::{Macro, Token, read, write};
use autodiff_source::visit::{self, Visit};
use proc_macro2::{Delimiter, TokenStream};
use quote::quote;

use super::words;
use crate::among;

/// A macro may call itself for each token.
const MAX_CALLS: usize = 256;

/// The macros in textual scope, in the order of their definitions.
#[derive(Clone, Default)]
pub struct Macros(Rc<Vec<(String, Option<Rc<Macro>>)>>);

/// One call, with those that it leads to.
struct Expansion<'m> {
    macros: &'m Macros,
    calls: usize,
    /// The names that both a macro and its caller wrote. As variables, hygiene would tell them apart.
    shared: HashSet<String>,
    /// The names that the macros themselves wrote, call after call.
    written: Vec<String>,
}

impl Macros {
    /// One whose `rules` are not certain still hides the earlier ones of its name.
    pub fn define(&mut self, name: String, rules: Option<TokenStream>) {
        Rc::make_mut(&mut self.0).push((name, rules.and_then(Macro::parse).map(Rc::new)));
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Keeps the first `count`.
    pub fn end_scope(&mut self, count: usize) {
        Rc::make_mut(&mut self.0).truncate(count);
    }

    /// After definitions that were not read, and may hide any.
    pub fn forget(&mut self) {
        Rc::make_mut(&mut self.0)
            .iter_mut()
            .for_each(|(_, arms)| *arms = None);
    }

    pub fn named(&self, name: &str) -> Option<&Macro> {
        self.0.iter().rfind(|(own, _)| own == name)?.1.as_deref()
    }

    /// The items that a call such as `name!(..);` stands for.
    pub fn expand(&self, call: TokenStream) -> Option<TokenStream> {
        let mut expansion = Expansion::new(self);
        let items = expansion.items(&read(call))?;
        (expansion.calls > 0).then_some(())?;
        let items = write(&items, &spliced);
        let mut variables = Variables::default();
        variables.visit_file(&syn::parse2(items.clone()).ok()?);
        let is_plain = variables.0.is_disjoint(&expansion.shared)
            && !words(items.clone()).iter().any(|own| own == "macro_rules");
        is_plain.then_some(items)
    }
}

impl<'m> Expansion<'m> {
    fn new(macros: &'m Macros) -> Self {
        Expansion {
            macros,
            calls: 0,
            shared: HashSet::new(),
            written: Vec::new(),
        }
    }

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
                        && let Some(called) = self.macros.named(first.text()) =>
                {
                    let written = self.call(called, given)?;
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

    fn call(&mut self, called: &Macro, given: &[Token]) -> Option<Vec<Token>> {
        self.calls += 1;
        if self.calls > MAX_CALLS {
            return None;
        }
        let names = words(write(given, &spliced));
        called.choose(given)?.transcribe(&mut |own, before| {
            if before.last().is_some_and(|last| last.text() == ".") {
                return;
            }
            // A label counts without its mark.
            let own = own.text().trim_start_matches('\'').trim_start_matches("r#");
            let namesakes = names
                .iter()
                .filter(|name| name.trim_start_matches("r#") == own);
            self.shared.extend(namesakes.cloned());
            self.written.extend([own.to_owned(), format!("r#{own}")]);
        })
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
