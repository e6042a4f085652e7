//! Calls inside bodies. Each becomes one expression, so none may declare anything for its caller.

use std::collections::HashSet;

use autodiff_source::macro_rules::{Token, read, write};
use autodiff_source::visit::Visit;
use autodiff_source::visit_mut::VisitMut;
use proc_macro2::{Delimiter, TokenStream};
use quote::ToTokens;
use syn::parse::Parse;
use syn::{Block, Expr, Item};

use super::{Expansion, Macros, Variables, spliced};
use crate::among;
use crate::source::words;

impl Macros {
    /// A body stays as it is if one of its calls is in doubt.
    pub fn expand_bodies(&self, item: &mut Item) {
        let mut variables = Variables::default();
        variables.visit_item(item);
        Bodies(self, variables.0).visit_item_mut(item);
    }
}

/// With the variables that the item itself writes.
struct Bodies<'m>(&'m Macros, HashSet<String>);

impl Bodies<'_> {
    fn expanded(&self, code: TokenStream) -> Option<TokenStream> {
        let of_caller = HashSet::from_iter(words(code.clone()));
        if of_caller.contains("macro_rules") {
            return None;
        }
        let mut expansion = Expansion::new(self.0);
        let code = write(&expansion.code(&read(code), &of_caller)?, &spliced);
        (expansion.calls > 0).then_some(())?;
        let mut variables = Variables::default();
        variables.visit_expr(&syn::parse2(code.clone()).ok()?);
        let is_plain = variables.0.is_disjoint(&expansion.shared)
            && !expansion.written.iter().any(|name| self.1.contains(name));
        is_plain.then_some(code)
    }

    fn expand(&self, code: &mut (impl Parse + ToTokens)) {
        let expanded = self.expanded(code.to_token_stream());
        if let Some(Ok(expanded)) = expanded.map(syn::parse2) {
            *code = expanded;
        }
    }
}

impl VisitMut for Bodies<'_> {
    fn visit_block_mut(&mut self, block: &mut Block) {
        self.expand(block);
    }

    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        self.expand(expr);
    }
}

impl Expansion<'_> {
    /// `around` are the names that the caller and the enclosing calls wrote.
    fn code(&mut self, mut tokens: &[Token], around: &HashSet<String>) -> Option<Vec<Token>> {
        let mut code: Vec<Token> = Vec::new();
        while let [first, rest @ ..] = tokens {
            tokens = rest;
            let own = match (first, rest) {
                (_, [bang, Token::Group(delimiter, span, given), rest @ ..])
                    if bang.text() == "!"
                        && code.last().is_none_or(|last| last.text() != "::")
                        && let Some(called) = self.macros.named(first.text()) =>
                {
                    tokens = rest;
                    let (known, written) = (self.written.len(), self.call(called, given)?);
                    let own = HashSet::from_iter(self.written[known..].iter().cloned());
                    self.shared.extend(own.intersection(around).cloned());
                    let written = self.code(&written, &(&own | around))?;
                    Token::Group(enclosure(&written, *delimiter)?, *span, written)
                }
                (Token::Group(delimiter, span, inner), _) => {
                    Token::Group(*delimiter, *span, self.code(inner, around)?)
                }
                (Token::Fragment(kind, inner), _) => {
                    Token::Fragment(kind.clone(), self.code(inner, around)?)
                }
                _ => first.clone(),
            };
            code.push(own);
        }
        Some(code)
    }
}

/// What keeps an expansion together, and its meaning as it is.
fn enclosure(written: &[Token], of_call: Delimiter) -> Option<Delimiter> {
    let declares = |token: &Token| match token {
        Token::Fragment(kind, _) => among(kind, "stmt item"),
        _ => among(
            token.text(),
            "let fn const static struct enum union type use impl trait mod extern",
        ),
    };
    if written.iter().any(|token| token.text() == ";") {
        (!written.iter().any(declares)).then_some(Delimiter::Brace)
    } else {
        // A call in braces may end a statement, which parentheses would not.
        (of_call != Delimiter::Brace).then_some(Delimiter::Parenthesis)
    }
}
