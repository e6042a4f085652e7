//! Expressions: the dispatch on their kind, and the order of operands.

use quote::{quote, quote_spanned};
use syn::{Expr, Result, Type, UnOp, spanned::Spanned};

use super::temporary::is_only_references;
use crate::ir::{FlowKind, Ty};
use crate::lower::context::Lower;
use crate::lower::iterators::parallel::{is_rayons, names_rayon};
use crate::lower::model::value::{Hold, Value};
use crate::lower::syntax::forms::{bare, is_compound, is_place, mark};
use crate::lower::syntax::refusal::refuse;
use crate::neighbours;
use crate::signature::types;

impl Lower<'_> {
    pub fn expr(&mut self, expr: &Expr) -> Result<Value> {
        self.expecting(expr, &Ty::Unknown)
    }

    /// Lowers an expression whose context tells something of its type.
    pub fn expecting(&mut self, expr: &Expr, expected: &Ty) -> Result<Value> {
        self.deeper(
            1,
            || expr.span(),
            |this| {
                let expr = bare(expr);
                if is_place(expr) {
                    return this.read(expr);
                }
                let changes = this.changes_by(expr);
                let value = this.computed(expr, expected);
                this.captures.record(changes);
                value
            },
        )
    }

    fn computed(&mut self, expr: &Expr, expected: &Ty) -> Result<Value> {
        if !self.scope.is_active(expr) {
            return Ok(self.plain(expr));
        }
        let ty = expected.clone().refined(&self.infer(expr));
        if ty.is_inert() && ty != Ty::UNIT && self.scope.only_observes(expr) {
            return Ok(self.observed(expr));
        }
        let value = self.active(expr, expected)?;
        self.joins
            .note_choice(&value.shadow, || self.scope.possible_lenders(expr));
        let is_view = matches!(expr, Expr::MethodCall(_) | Expr::Try(_));
        let value = match is_view && !is_only_references(&value.ty) {
            true => self.as_copied(value),
            false => value,
        };
        Ok(self.check_text_reader(expr, value))
    }

    /// Lowers an expression in a position that no derivative passes: an index, a condition.
    pub fn discard_derivative(&mut self, expr: &Expr) -> Result<Value> {
        Ok(self.expecting(expr, &Ty::Discrete)?.constant())
    }

    fn active(&mut self, expr: &Expr, expected: &Ty) -> Result<Value> {
        match expr {
            _ if let Some(span) = mark(expr) => self.marked(expr, expected, span),
            Expr::Call(call) if let Some((path, work)) = self.as_checkpoint(call) => {
                self.checkpoint_call(path, work, expected)
            }
            Expr::Array(_) | Expr::Repeat(_) => self.sequence_literal(expr, None),
            Expr::Assign(assign) => self
                .assign(&assign.left, &assign.right)
                .map(|()| Value::unit()),
            Expr::Binary(binary) if is_compound(&binary.op) => {
                self.compound(binary).map(|()| Value::unit())
            }
            Expr::Binary(binary) => self.binary(binary, expected),
            Expr::Block(block) => self.block(&block.block, block.label.as_ref(), expected),
            Expr::Break(_) | Expr::Return(_) => self.jump(expr),
            Expr::Call(call) if names_rayon(&call.func) => self.rayon_function(call),
            Expr::Call(call) => self.call(call, expected),
            Expr::Cast(cast) => self.cast(cast),
            Expr::ForLoop(repeat) => self.for_loop(repeat),
            Expr::If(choice) => self.branch(choice, expected),
            Expr::Loop(repeat) => self.endless_loop(repeat, false),
            Expr::Macro(call) => self.macro_call(expr, &call.mac),
            Expr::Match(choice) => self.matching(choice, expected),
            Expr::MethodCall(call) if is_rayons(call) => self.parallel_chain(call, expected),
            Expr::MethodCall(call) => self.method_call(call, expected),
            Expr::Range(range) => self.range(range),
            Expr::Struct(literal) => self.struct_literal(literal),
            Expr::Try(attempt) => {
                let held = self.expr(&attempt.expr)?;
                self.template(
                    quote_spanned!(attempt.question_token.span=> __view!(held?, held[0])),
                    [("held", held.into())],
                )
            }
            Expr::Tuple(tuple) => self
                .operands(&tuple.elems)
                .map(|fields| self.ir.tuple(fields)),
            Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => self.negate(unary, expected),
            Expr::Unary(unary) => {
                let (op, operand) = (unary.op, self.discard_derivative(&unary.expr)?.code);
                Ok(self
                    .ir
                    .evaluate(quote!(__rt::discrete(#op #operand)), Ty::Unknown))
            }
            Expr::While(repeat) => self.while_loop(repeat),
            Expr::Closure(_) => Err(refuse(
                expr,
                "into a closure that is stored or returned",
                "bind the closure with `let` and call it, or pass it straight to a #[differentiate] function",
            )),
            Expr::Unsafe(block) => {
                let mentions =
                    |stmt: &&syn::Stmt| self.scope.is_active(&syn::parse_quote!({ #stmt }));
                let culprit = block.block.stmts.iter().find(mentions);
                Err(refuse(
                    culprit,
                    "through `unsafe`",
                    "use safe code, or give the function a #[derivative] rule",
                ))
            }
            _ => Err(refuse(
                expr,
                "through this kind of expression",
                "wrap the value in `detach(..)` if it is a constant here",
            )),
        }
    }

    /// Lowers expressions from left to right, so that none is changed by a later one.
    pub fn operands<'e>(
        &mut self,
        exprs: impl IntoIterator<Item = &'e Expr>,
    ) -> Result<Vec<Value>> {
        let exprs: Vec<&Expr> = exprs.into_iter().collect();
        let mut values = Vec::new();
        for (position, expr) in exprs.iter().enumerate() {
            let value = self.expr(expr)?;
            values.push(self.before(value, &exprs[position + 1..]));
        }
        Ok(values)
    }

    /// Reads `value` now if one of the `later` expressions may change it.
    pub fn before(&mut self, value: Value, later: &[&Expr]) -> Value {
        let value = self.before_repointing(value, later);
        if self.is_behind_hidden_borrow(&value, later) {
            return self.ir.keep(value);
        }
        let is_steady = value.hold == Hold::Frozen && !value.writable || value.ty.has_exclusive();
        let may_change = |expr: &&Expr| {
            self.scope.may_write(expr)
                || self.may_borrow_unseen(&value, expr)
                || value.ty.references() == 0 && self.may_change_unseen(&value, expr)
        };
        if is_steady || !later.iter().any(may_change) {
            value
        } else {
            self.ir.keep(value)
        }
    }

    fn cast(&mut self, cast: &syn::ExprCast) -> Result<Value> {
        let (target, ty) = (&cast.ty, self.ty(&cast.ty));
        if let Type::Ptr(_) = **target {
            return Err(refuse(
                cast,
                "through a raw pointer",
                "use references and indices",
            ));
        }
        let value = if ty.is_inert() {
            self.discard_derivative(&cast.expr)?
        } else {
            self.expr(&cast.expr)?
        };
        let code = &value.code;
        let code = quote_spanned!(cast.as_token.span=> #code as #target);
        if ty.has_exclusive() {
            return Ok(value.seen_as(quote!((#code)), ty));
        }
        let unsizes = types::find(target, neighbours::is_carrying_object).is_some();
        let is_unknown = ty == Ty::Unknown && value.is_active() && !unsizes;
        let kind = if unsizes || matches!(**target, Type::Reference(_)) {
            FlowKind::Copy
        } else {
            FlowKind::Convert
        };
        let result = self.ir.derived(code, ty, value, kind);
        if is_unknown {
            self.ir.confirm_conversion(&result);
        }
        Ok(result)
    }

    pub fn range(&mut self, range: &syn::ExprRange) -> Result<Value> {
        let mut bound = |bound: Option<&Expr>, later: Option<&Expr>| {
            let value = bound.map(|it| self.discard_derivative(it)).transpose()?;
            Ok::<_, syn::Error>(value.map(|value| self.before(value, later.as_slice()).code))
        };
        let (start, end) = (range.start.as_deref(), range.end.as_deref());
        let (start, limits, end) = (bound(start, end)?, range.limits, bound(end, None)?);
        Ok(self
            .ir
            .evaluate(quote!(__rt::discrete(#start #limits #end)), Ty::Unknown))
    }
}
