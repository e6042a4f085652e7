//! Copying syntax that no derivative passes through. Only names and jumps change.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Expr, Lifetime, spanned::Spanned};

use super::copier::copy_expr;
use crate::ir::{Plain, Stmt};
use crate::lower::builder::names::key_words;
use crate::lower::context::Lower;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::{is_literal, variable_name};
use crate::lower::syntax::uses::Uses;

pub struct Copied {
    pub code: TokenStream,
    pub exits: Vec<Lifetime>,
}

impl Lower<'_> {
    pub fn verbatim(&self, expr: &Expr) -> Copied {
        let (mut expr, exits) = copy_expr(&self.scope, &self.targets, expr);
        self.text_readers.check(&mut expr);
        Copied {
            code: expr.into_token_stream(),
            exits,
        }
    }

    /// Runs `expr` as it stands, for a value without a derivative.
    pub fn plain(&mut self, expr: &Expr) -> Value {
        let copied = self.verbatim(expr);
        self.run_copied(expr, copied)
    }

    /// Like `plain`, for an expression that looks at differentiated values.
    pub fn observed(&mut self, expr: &Expr) -> Value {
        self.note_formatting(expr);
        let copied = self.verbatim(expr);
        let code = self.guard_against_writes(expr, copied.code);
        self.run_copied(expr, Copied { code, ..copied })
    }

    /// Like `plain`, for a template's code. That may write its operands, but its closures only look.
    pub fn with_observing_closures(&mut self, expr: &Expr) -> Value {
        let copied = self.verbatim(expr);
        let code = self.guard_closures_against_writes(expr, copied.code);
        self.run_copied(expr, Copied { code, ..copied })
    }

    fn run_copied(&mut self, expr: &Expr, Copied { code, exits }: Copied) -> Value {
        let ty = self.infer(expr);
        if is_literal(expr) || variable_name(expr).is_some() {
            return Value::plain(code, ty);
        }
        let var = self.ir.described(&key_words(&code), ty, expr.span());
        self.ir.stmts.push(Stmt::Plain(Plain {
            result: Some(var),
            code,
            exits,
            ..Plain::default()
        }));
        self.ir.fresh_value(var, false)
    }

    /// A statement that no differentiated value reaches.
    pub fn plain_statement(&mut self, expr: &Expr) {
        let copied = self.verbatim(expr);
        let code = copied.code;
        // Inside a labelled block, a `break` or `continue` hidden in a macro does not compile.
        let hides_jumps = Uses::of(expr).has_macro;
        let code = if hides_jumps {
            let check = self.against_hiding(expr, &code);
            quote!(#check 'no_hidden_jump: { #code; })
        } else {
            quote!(#code;)
        };
        self.ir.stmts.push(Stmt::Plain(Plain {
            code,
            exits: copied.exits,
            ..Plain::default()
        }));
    }
}
