//! What becomes of the error of each call's `Result`. A float in an error keeps no derivative, so it
//! may go there only if no differentiated code can take it out again.

use std::collections::HashMap;

use proc_macro2::LineColumn;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Ident, Pat, Stmt};

use super::paths::name_of;
use super::patterns::binders;
use crate::ir::ErrorFate;
use crate::known::StdMacro;

#[derive(Default)]
pub struct ErrorFates {
    /// By the name of the callee. A macro can put one token in several places.
    fates: HashMap<(String, LineColumn), ErrorFate>,
    /// Whether the body has a pattern or a closure that is given an error.
    pub takes_errors_apart: bool,
}

impl ErrorFates {
    pub fn of(body: &Block) -> Self {
        let mut walk = Walk {
            found: Self::default(),
            returned: ErrorFate::Returned,
        };
        walk.block(body, ErrorFate::Returned);
        walk.found
    }

    pub fn at(&self, name: &Ident) -> ErrorFate {
        self.fates
            .get(&key(name))
            .copied()
            .unwrap_or(ErrorFate::Read)
    }
}

fn key(name: &Ident) -> (String, LineColumn) {
    (name.to_string(), name.span().start())
}

/// Whether an arm does no more with what it binds than to print it, log it or panic with it.
fn only_shows(arm: &syn::Arm) -> bool {
    let shows = |call: &syn::Macro, is_statement: bool| {
        let name = call.path.segments.last().map(|last| last.ident.to_string());
        match name.as_deref().and_then(StdMacro::named) {
            Some(StdMacro::Panic) => true,
            // The user's own `error!` may give a value.
            Some(StdMacro::Report) => is_statement,
            _ => false,
        }
    };
    let rest: Vec<String> = match &*arm.body {
        Expr::Macro(call) if shows(&call.mac, false) => Vec::new(),
        Expr::Block(inner) => (inner.block.stmts.iter())
            .filter(|stmt| !matches!(stmt, Stmt::Macro(call) if shows(&call.mac, call.semi_token.is_some())))
            .map(|stmt| stmt.to_token_stream().to_string())
            .collect(),
        other => vec![other.to_token_stream().to_string()],
    };
    // A format string may name one too.
    let words = || {
        rest.iter()
            .flat_map(|text| text.split(|own: char| !own.is_alphanumeric() && own != '_'))
    };
    !matches!(arm.pat, Pat::Guard(_))
        && binders(&arm.pat)
            .iter()
            .all(|binder| words().all(|word| binder.ident.unraw() != word))
}

struct Walk {
    found: ErrorFates,
    /// The fate of what `return` and `?` give, which in a closure is unknown.
    returned: ErrorFate,
}

impl Walk {
    fn block(&mut self, block: &Block, fate: ErrorFate) {
        for (position, stmt) in block.stmts.iter().enumerate() {
            match stmt {
                Stmt::Expr(tail, None) if position + 1 == block.stmts.len() => {
                    self.expr(tail, fate)
                }
                _ => self.visit_stmt(stmt),
            }
        }
    }

    fn expr(&mut self, expr: &Expr, fate: ErrorFate) {
        if let (Expr::Call(_) | Expr::MethodCall(_), Some(name)) = (expr, name_of(expr)) {
            let known = self.found.fates.entry(key(name)).or_insert(fate);
            *known = fate.max(*known);
        }
        match expr {
            Expr::Paren(syn::ExprParen { expr, .. }) | Expr::Group(syn::ExprGroup { expr, .. }) => {
                self.expr(expr, fate)
            }
            Expr::Block(inner) => self.block(&inner.block, fate),
            Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Return(syn::ExprReturn {
                expr: Some(expr), ..
            }) => {
                self.expr(expr, self.returned);
            }
            Expr::If(choice) => {
                self.visit_expr(&choice.cond);
                self.block(&choice.then_branch, fate);
                choice
                    .else_branch
                    .iter()
                    .for_each(|(_, other)| self.expr(other, fate));
            }
            Expr::Let(test) => self.matched(&test.expr, [&*test.pat]),
            Expr::Match(choice) => {
                let (showing, reading): (Vec<_>, Vec<_>) =
                    choice.arms.iter().partition(|arm| only_shows(arm));
                showing.iter().for_each(|arm| self.visit_pat(&arm.pat));
                self.matched(&choice.expr, reading.iter().map(|arm| &arm.pat));
                choice
                    .arms
                    .iter()
                    .for_each(|arm| self.expr(&arm.body, fate));
            }
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                self.found.takes_errors_apart |= name.ends_with("or_else");
                self.expr(
                    &call.receiver,
                    match &*name {
                        "unwrap" | "expect" | "ok" | "unwrap_or" | "unwrap_or_default"
                        | "map_or" | "is_ok" | "is_err" => ErrorFate::Dropped,
                        "map" | "and_then" | "map_err" => fate,
                        _ => ErrorFate::Read,
                    },
                );
                call.args.iter().for_each(|arg| self.visit_expr(arg));
            }
            Expr::Closure(_) => {
                let outer = std::mem::replace(&mut self.returned, ErrorFate::Read);
                visit::visit_expr(self, expr);
                self.returned = outer;
            }
            _ => visit::visit_expr(self, expr),
        }
    }

    fn matched<'p>(&mut self, expr: &Expr, patterns: impl IntoIterator<Item = &'p Pat>) {
        let mut fate = ErrorFate::Dropped;
        for pattern in patterns {
            self.visit_pat(pattern);
            let is_success = matches!(pattern, Pat::TupleStruct(it) if it.path.is_ident("Ok"));
            if !is_success && !binders(pattern).is_empty() {
                fate = ErrorFate::Read;
            }
        }
        self.expr(expr, fate);
    }
}

impl Visit<'_> for Walk {
    fn visit_expr(&mut self, expr: &Expr) {
        self.expr(expr, ErrorFate::Read);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        match &local.init {
            Some(init) => {
                self.matched(&init.expr, [&local.pat]);
                init.diverge
                    .iter()
                    .for_each(|(_, other)| self.visit_expr(other));
            }
            None => self.visit_pat(&local.pat),
        }
    }

    fn visit_pat_tuple_struct(&mut self, pattern: &syn::PatTupleStruct) {
        let is_error = pattern
            .path
            .segments
            .last()
            .is_some_and(|last| last.ident == "Err");
        self.found.takes_errors_apart |=
            is_error && pattern.elems.iter().any(|it| !binders(it).is_empty());
        visit::visit_pat_tuple_struct(self, pattern);
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
