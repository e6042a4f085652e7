//! Why a function is declined, and where. After one obstacle the evaluator goes on with the next
//! statement, to find the others.

use proc_macro2::Span;
use quote::ToTokens;
use syn::Expr;

use super::model::types::Shape;
use super::model::value::{Binding, Place};
use super::{Evaluator, Outcome, Stop};
use crate::source::words;

/// Of the token that tells most about it. `None` for what desugaring wrote.
pub fn span_of(expr: &Expr) -> Option<Span> {
    let span = match expr {
        Expr::Assign(own) => own.eq_token.span,
        Expr::Binary(own) => own.op.to_token_stream().into_iter().next()?.span(),
        Expr::Call(own) => own.paren_token.span.join(),
        Expr::Cast(own) => own.as_token.span,
        Expr::Field(own) => own.dot_token.span,
        Expr::If(own) => own.if_token.span,
        Expr::Index(own) => own.bracket_token.span.join(),
        Expr::Match(own) => own.match_token.span,
        Expr::MethodCall(own) => own.method.span(),
        Expr::Path(own) => own.path.segments.last()?.ident.span(),
        Expr::Struct(own) => own.brace_token.span.join(),
        _ => return None,
    };
    (!span.byte_range().is_empty()).then_some(span)
}

impl<'a> Evaluator<'a> {
    /// Without a place, it is that of the function.
    pub(super) fn located(&self, at: Option<Span>, reason: &str) -> String {
        let place = at
            .into_iter()
            .chain([self.function.span])
            .find_map(|span| self.source.location(span));
        place.map_or(reason.to_owned(), |place| format!("{place}: {reason}"))
    }

    /// Each reason is given once.
    pub(super) fn note_obstacle(&mut self, reason: String) {
        if self.obstacles.iter().all(|(_, own)| *own != reason) {
            self.obstacles.push((self.at, reason));
        }
    }

    /// One to a line.
    pub(super) fn obstacles(&self) -> String {
        let lines = self
            .obstacles
            .iter()
            .map(|(at, reason)| self.located(*at, reason));
        Vec::from_iter(lines).join("\n")
    }

    /// `None` after an obstacle, which is noted. Evaluation can then go on, though only to find more.
    pub(super) fn attempt<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<Option<T>> {
        let (at, loops, running) = (self.at, self.loops.len(), self.captures.running.len());
        match inside(self) {
            Err(Stop::Declined(reason)) if self.is_in_users_code() => self.note_obstacle(reason),
            Err(Stop::Blocked) => {}
            other => return other.map(Some),
        }
        self.at = at;
        self.loops.truncate(loops);
        self.captures.running.truncate(running);
        Ok(None)
    }

    /// Blocks the variables that a statement with an obstacle would have declared, or told the types of.
    pub(super) fn block_variables(&mut self, stmt: &syn::Stmt) {
        let declared = match stmt {
            syn::Stmt::Local(local) => words(local.pat.to_token_stream()),
            _ => Vec::new(),
        };
        let is_open = |name: &String| {
            matches!(self.scope.get(name), Some(Binding::Variable(Place::Slots(ty, _)))
                if !matches!(self.types.shape(*ty), Shape::Scalar(_) | Shape::Number(_)))
        };
        let changed: Vec<_> = words(stmt.to_token_stream())
            .into_iter()
            .filter(is_open)
            .collect();
        let is_variable = |name: &String| {
            !name.starts_with(char::is_uppercase) && crate::ir::Scalar::named(name).is_none()
        };
        for name in declared.into_iter().filter(is_variable).chain(changed) {
            self.scope.bind(&name, Binding::Blocked);
        }
    }
}
