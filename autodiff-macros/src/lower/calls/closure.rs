//! Closures as they are made and named. One that is called here is inlined.

use std::rc::Rc;

use quote::{format_ident, quote};
use syn::{Error, Expr, PatIdent, Result, ReturnType, parse_quote_spanned, spanned::Spanned};

use crate::ir::Ty;
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Closure, Site, Variable};
use crate::lower::model::value::Value;
use crate::lower::state::findings::Finding;
use crate::lower::syntax::aliases::Hints;
use crate::lower::syntax::forms::{bare, variable_name};
use crate::lower::syntax::refusal::refuse;

impl Lower<'_> {
    /// What an argument calls. Nothing runs, except that `move` takes its copies.
    pub fn callable(&mut self, expr: &Expr) -> Result<Rc<Closure>> {
        match bare(expr) {
            Expr::Reference(borrow) => self.callable_in_place(&borrow.expr),
            Expr::Path(_) => {
                let closure = self.callable_in_place(expr)?;
                self.passed_by_value(closure)
            }
            _ => self.callable_in_place(expr),
        }
    }

    /// If a closure is `Copy`, the original keeps its state.
    pub(super) fn passed_by_value(&mut self, closure: Rc<Closure>) -> Result<Rc<Closure>> {
        if !closure.has_state {
            return Ok(closure);
        }
        let scope = self.in_scope(closure.scope.clone(), |this| {
            this.move_captures(&closure.expr)
        })?;
        Ok(Rc::new(Closure {
            expr: closure.expr.clone(),
            scope,
            has_state: true,
        }))
    }

    /// Like `callable`, for one that is called or borrowed where it is.
    pub fn callable_in_place(&mut self, expr: &Expr) -> Result<Rc<Closure>> {
        let expr = bare(expr);
        if let Some(Binding::Closure(closure)) = self.scope.binding_of(expr) {
            return Ok(closure.clone());
        }
        let mut closure = Closure {
            expr: expr.clone(),
            scope: self.scope.clone(),
            has_state: false,
        };
        match &mut closure.expr {
            Expr::Closure(literal) if literal.capture.is_some() => {
                literal.capture = None;
                let scope = self.take_float_fields(&mut closure.expr)?;
                closure.scope = self.in_scope(scope, |this| this.move_captures(&closure.expr))?;
                closure.has_state = self.changes_captures(&closure, Hints::Ignored);
            }
            Expr::Closure(_) => return self.borrowing_closure(closure),
            Expr::Path(_) => {}
            _ => {
                return Err(refuse(
                    expr,
                    "into a closure that is computed",
                    "write the closure in place, or name it with `let`",
                ));
            }
        }
        Ok(Rc::new(closure))
    }

    /// `let name = |..| ..;`, if the closure ever meets a differentiated value.
    pub fn bind_closure(&mut self, binder: &PatIdent, init: &Expr) -> bool {
        let names_function = matches!(bare(init), Expr::Path(_))
            && variable_name(init).is_none_or(|name| self.scope.get(name).is_none());
        let is_alias = matches!(self.scope.binding_of(init), Some(Binding::Closure(_)));
        let is_called = self.findings.has(Finding::Called, &Site::of(&binder.ident));
        let is_literal = matches!(bare(init), Expr::Closure(_));
        if !(is_alias
            || is_literal && self.scope.is_active(init)
            || is_called && (is_literal || names_function))
        {
            return false;
        }
        self.callable(init)
            .map(|closure| self.scope.bind(&binder.ident, Binding::Closure(closure)))
            .is_ok()
    }

    /// Notes that a variable is called with differentiated values, so that the next pass inlines it.
    pub fn inline_next_time(&mut self, variable: &Variable, at: &Expr) -> Error {
        self.findings.note(Finding::Called, &variable.site);
        let way_out = "write the closure in this function, or take it as an `impl Fn` parameter";
        refuse(at, "into a closure whose body it cannot see", way_out)
    }

    /// Inlines a call.
    pub fn apply(&mut self, closure: &Closure, args: Vec<Value>, expected: &Ty) -> Result<Value> {
        let span = closure.expr.span();
        self.captures
            .note_call(closure, &mut self.ir, &mut self.findings);
        self.in_scope(closure.scope.clone(), |this| {
            let Some(literal) = closure.literal() else {
                let names: Vec<_> = (0..args.len())
                    .map(|position| format_ident!("__argument{position}", span = span))
                    .collect();
                for (name, arg) in names.iter().zip(args) {
                    let arg = this.ir.with_own_fields(arg);
                    this.scope.bind(name, Binding::Operand(arg.into()));
                }
                let path = &closure.expr;
                return this.expecting(&parse_quote_spanned!(span=> #path(#(#names),*)), expected);
            };
            if literal.inputs.len() != args.len() {
                return Err(Error::new_spanned(
                    literal,
                    format!("this closure is called with {} arguments", args.len()),
                ));
            }
            let expected = match &literal.output {
                ReturnType::Type(_, ty) => this.ty(ty),
                ReturnType::Default => expected.clone(),
            };
            let value = this.returning(expected.clone(), span, |this| {
                literal
                    .inputs
                    .iter()
                    .zip(args)
                    .try_for_each(|(input, arg)| {
                        this.bind_let(input, arg, this.context.item_lenders.to_vec())
                    })?;
                this.expecting(&literal.body, &expected)
            })?;
            let ReturnType::Type(_, ty) = &literal.output else {
                return Ok(value);
            };
            let code = value.code.clone();
            Ok(this
                .ir
                .copy(value.seen_as(quote!(::core::convert::identity::<#ty>(#code)), expected)))
        })
    }
}
