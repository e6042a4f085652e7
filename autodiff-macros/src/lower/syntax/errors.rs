//! What becomes of the error of each call's `Result`. A float in an error keeps no derivative, so it
//! may go there only if no differentiated code can take it out again.

use std::collections::HashMap;

use autodiff_source::visit::{self, Visit};
use proc_macro2::LineColumn;
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Block, Expr, Ident, Pat, Stmt};

use super::paths::name_of;
use super::patterns::binders;
use crate::ir::ErrorFate;
use crate::known::StdMacro;
use crate::words::identifiers;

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
            variables: HashMap::new(),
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

/// Whether a macro does no more with its arguments than to print them, log them or panic with them.
fn shows(call: &syn::Macro, is_statement: bool) -> bool {
    let name = call.path.segments.last().map(|last| last.ident.to_string());
    match name.as_deref().and_then(StdMacro::named) {
        Some(StdMacro::Panic) => true,
        // The user's own `error!` may give a value.
        Some(StdMacro::Report) => is_statement,
        _ => false,
    }
}

fn unshown(block: &Block) -> Vec<String> {
    (block.stmts.iter())
        .filter(|stmt| !matches!(stmt, Stmt::Macro(call) if shows(&call.mac, call.semi_token.is_some())))
        .map(|stmt| stmt.to_token_stream().to_string())
        .collect()
}

/// Whether `body` only shows what `pattern` binds.
fn only_shows(pattern: &Pat, body: &Expr) -> bool {
    match body {
        Expr::Macro(call) if shows(&call.mac, false) => is_absent(pattern, &[]),
        Expr::Block(inner) => is_absent(pattern, &unshown(&inner.block)),
        other => is_absent(pattern, &[other.to_token_stream().to_string()]),
    }
}

fn is_absent(pattern: &Pat, rest: &[String]) -> bool {
    // A format string may name one too.
    let words = || {
        rest.iter()
            .flat_map(|text| text.split(|own: char| !own.is_alphanumeric() && own != '_'))
    };
    !matches!(pattern, Pat::Guard(_))
        && binders(pattern)
            .iter()
            .all(|binder| words().all(|word| binder.ident.unraw() != word))
}

struct Walk {
    found: ErrorFates,
    /// The fate of what `return` and `?` give, which in a closure is unknown.
    returned: ErrorFate,
    /// The worst fate among the mentions of each name so far. The walk runs backward, and so meets them before their `let`.
    variables: HashMap<String, ErrorFate>,
}

impl Walk {
    fn mention(&mut self, name: &Ident, fate: ErrorFate) {
        let known = (self.variables.entry(name.unraw().to_string())).or_insert(fate);
        *known = fate.max(*known);
    }

    fn block(&mut self, block: &Block, fate: ErrorFate) {
        for (position, stmt) in block.stmts.iter().enumerate().rev() {
            match stmt {
                Stmt::Macro(call) if shows(&call.mac, call.semi_token.is_some()) => {}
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
            Expr::Reference(borrow) if borrow.mutability.is_none() => self.expr(&borrow.expr, fate),
            Expr::Path(path) if let Some(name) = path.path.get_ident() => self.mention(name, fate),
            Expr::Block(inner) => self.block(&inner.block, fate),
            Expr::Try(syn::ExprTry { expr, .. })
            | Expr::Return(syn::ExprReturn {
                expr: Some(expr), ..
            }) => {
                self.expr(expr, self.returned);
            }
            Expr::If(choice) => {
                match &*choice.cond {
                    Expr::Let(test) if is_absent(&test.pat, &unshown(&choice.then_branch)) => {
                        self.visit_pat(&test.pat);
                        self.matched(&test.expr, []);
                    }
                    other => self.visit_expr(other),
                }
                self.block(&choice.then_branch, fate);
                choice
                    .else_branch
                    .iter()
                    .for_each(|(_, other)| self.expr(other, fate));
            }
            Expr::Let(test) => self.matched(&test.expr, [&*test.pat]),
            Expr::Match(choice) => {
                let (showing, reading): (Vec<_>, Vec<_>) = choice
                    .arms
                    .iter()
                    .partition(|arm| only_shows(&arm.pat, &arm.body));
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
                        "map" | "and_then" | "map_err" | "as_ref" => fate,
                        "unwrap_or_else" | "or_else" | "map_or_else"
                            if let Some(Expr::Closure(handler)) = call.args.first()
                                && handler
                                    .inputs
                                    .iter()
                                    .all(|it| only_shows(it, &handler.body)) =>
                        {
                            ErrorFate::Dropped
                        }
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

    fn visit_block(&mut self, block: &Block) {
        self.block(block, ErrorFate::Read);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        for name in identifiers(call.tokens.clone()) {
            self.mention(&name, ErrorFate::Read);
        }
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let pattern = match &local.pat {
            Pat::Type(typed) => &*typed.pat,
            other => other,
        };
        match &local.init {
            Some(init)
                if let Pat::Ident(syn::PatIdent {
                    ident,
                    subpat: None,
                    ..
                }) = pattern =>
            {
                let fate = self.variables.get(&ident.unraw().to_string());
                self.expr(&init.expr, fate.copied().unwrap_or(ErrorFate::Dropped));
            }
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

    fn visit_item(&mut self, item: &syn::Item) {
        if let syn::Item::Macro(definition) = item {
            self.visit_macro(&definition.mac);
        }
    }
}
