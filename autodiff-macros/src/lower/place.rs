//! Places: variables, fields, elements, dereferences and borrows, and the indices in them.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{BinOp, Expr, Lit, RangeLimits, Result, UnOp, spanned::Spanned};

use super::scope::Binding;
use super::syntax::{bare, is_literal, is_place, root, variable_name};
use super::value::Hold;
use super::{Lower, Value, refuse};
use crate::ir::{Int, IntOp, Locate, Locator, Place, Step, Stmt, Ty};

fn int_op(op: &BinOp) -> Option<IntOp> {
    Some(match op {
        BinOp::Add(_) => IntOp::Add,
        BinOp::Sub(_) => IntOp::Subtract,
        BinOp::Mul(_) => IntOp::Multiply,
        BinOp::Div(_) => IntOp::Divide,
        BinOp::Rem(_) => IntOp::Remainder,
        _ => return None,
    })
}

impl Lower<'_> {
    /// Names a place without reading it. One that `is_sized` is not a slice, so an index of
    /// unknown type in it is a number.
    pub(super) fn place(&mut self, expr: &Expr, is_sized: bool) -> Result<Value> {
        match bare(expr) {
            Expr::Path(_) => self.path(expr),
            Expr::Field(field) => {
                let (mut base, member) = (self.place(&field.base, false)?, &field.member);
                if base.fields.is_some() && !self.is_accessor {
                    base = self.own_temporary(&field.base, base);
                }
                let ty = match member {
                    syn::Member::Unnamed(position) => base.ty.field(position.index as usize),
                    syn::Member::Named(_) => Ty::Unknown,
                };
                let (code, dot) = (base.code.clone(), field.dot_token);
                Ok(base.part(Step::field(member), quote!(#code #dot #member), ty))
            }
            Expr::Index(index) => {
                let base = self.place(&index.expr, false)?;
                let is_payload = self.is_shape && matches!(base.ty.peeled(), Ty::Optional(_));
                let base = if is_payload { base } else { self.whole(base) };
                self.element(base, index, is_sized)
            }
            Expr::Unary(syn::ExprUnary {
                op: op @ UnOp::Deref(_),
                expr: pointer,
                ..
            }) => {
                let pointer = self.place(pointer, true)?;
                let (code, ty) = (pointer.code.clone(), pointer.ty.target());
                if pointer.is_active() && pointer.ty == Ty::Unknown && !self.is_shape {
                    self.emit_plain(quote_spanned!(op.span()=> __rt::is_pointer(&#code);));
                }
                Ok(pointer.seen_as(quote_spanned!(op.span()=> (#op #code)), ty))
            }
            Expr::Reference(borrow) => {
                let (mut target, exclusive) = (
                    self.place(&borrow.expr, false)?,
                    borrow.mutability.is_some(),
                );
                if exclusive && !is_place(&borrow.expr) {
                    let evaluated = if target.fresh {
                        target
                    } else {
                        self.copy(target)
                    };
                    target = self.scratch(evaluated);
                } else if exclusive {
                    target = self.own_temporary(&borrow.expr, target);
                }
                if exclusive {
                    self.confirm_element(&target);
                }
                let (and, mutability, code) =
                    (borrow.and_token, borrow.mutability, target.code.clone());
                let (ty, writable) = (target.ty.clone().borrowed(exclusive), exclusive);
                Ok(Value { writable, ..target }
                    .seen_as(quote_spanned!(borrow.span()=> (#and #mutability #code)), ty))
            }
            other => {
                let expected = match self.is_target {
                    true => Ty::Unknown.borrowed(true),
                    false => Ty::Unknown,
                };
                let value = self.expecting(other, &expected)?;
                Ok(self.apart_from_variable(other, value))
            }
        }
    }

    /// Makes a temporary writable, as Rust's own are.
    pub(super) fn scratch(&mut self, temporary: Value) -> Value {
        let Some(var) = temporary.var else {
            return temporary;
        };
        self.vars[var].mutable = true;
        if !temporary.is_active() && !temporary.ty.is_inert() && !temporary.ty.has_exclusive() {
            self.give_shadow(var, &temporary);
        }
        self.variable_value(var, !temporary.ty.has_exclusive() || temporary.is_active())
    }

    fn path(&mut self, expr: &Expr) -> Result<Value> {
        let Some(binding) = variable_name(expr)
            .and_then(|name| self.scope.get(name))
            .cloned()
        else {
            return Ok(Value::plain(expr, self.infer(expr)));
        };
        match binding {
            Binding::Variable(variable) => {
                let code = self.verbatim(expr).code;
                Ok(Value {
                    code,
                    ty: self.vars[variable.var].ty.clone(),
                    shadow: self.as_it_points(&variable.value, expr.span()),
                    ..variable.value.clone()
                })
            }
            Binding::Operand(value) => Ok(Value {
                fresh: false,
                shadow: self.as_it_points(&value, expr.span()),
                ..(*value).clone()
            }),
            Binding::Stream(_) => self.iterator_value(expr),
            binding if !binding.is_active() => {
                Ok(Value::plain(self.verbatim(expr).code, self.infer(expr)))
            }
            _ => Err(refuse(
                expr,
                "into a closure that is stored or returned",
                "call it, or pass it to a #[differentiate] function",
            )),
        }
    }

    fn element(&mut self, base: Value, expr: &syn::ExprIndex, is_sized: bool) -> Result<Value> {
        self.check_not_repointed(&base, &[&expr.index]);
        let base = match bare(&expr.index) {
            Expr::Range(_) => self.before_replacing(base, &[&expr.index]),
            _ => base,
        };
        let seen = self.note_target(&base, &[&expr.index]);
        let (span, container) = (expr.bracket_token.span.join(), base.code.clone());
        let indexed = |index: TokenStream| quote_spanned!(span=> #container[#index]);
        let is_std = base.ty.is_sequence() || self.is_shape;
        if let Expr::Range(range) = bare(&expr.index)
            && (is_std || base.is_active())
        {
            let start = range
                .start
                .as_ref()
                .map_or(Ok(Int::ZERO), |start| self.index(start))?;
            let end = range.end.as_ref().map(|end| self.index(end)).transpose()?;
            self.confirm_target(seen, None);
            let (from, limits) = (start.code(&self.vars, span), range.limits);
            let to = end.as_ref().map(|end| end.code(&self.vars, span));
            let end = match (end, limits) {
                (Some(last), RangeLimits::Closed(_)) => last + Int::ONE,
                (Some(end), RangeLimits::HalfOpen(_)) => end,
                (None, _) => self.length(&base),
            };
            let ty = base.ty.element().sequence();
            return Ok(base.part(
                Step::Range(start.clone(), end - start),
                indexed(quote!(#from #limits #to)),
                ty,
            ));
        }
        if is_std && (is_sized || self.is_position(&expr.index)) {
            let index = self.index(&expr.index)?;
            self.confirm_target(seen, Some(quote!(0usize)));
            let (code, ty) = (indexed(index.code(&self.vars, span)), base.ty.element());
            return Ok(base.part(Step::Index(index), code, ty));
        }
        let index = self.discard_derivative(&expr.index)?;
        let index = if is_literal(&expr.index) {
            index
        } else {
            self.keep(index)
        }
        .code;
        self.confirm_target(seen, Some(index.clone()));
        if !base.is_active() {
            return Ok(Value {
                origin: None,
                ..base
            }
            .seen_as(indexed(index), Ty::Unknown));
        }
        let locator = self.temporary("at", Ty::Unknown, span);
        let by = Locator::Index {
            base: container.clone(),
            index: index.clone(),
            span,
        };
        self.stmts.push(Stmt::Locate(Locate { locator, by }));
        // A place that is written is also checked, so its code must not use up its index.
        let index =
            match base.writable && !self.is_position(&expr.index) && !is_literal(&expr.index) {
                true => quote_spanned!(span=> ::core::clone::Clone::clone(&#index)),
                false => index,
            };
        Ok(base.part(Step::Located(locator), indexed(index), Ty::Unknown))
    }

    /// The value at a place.
    pub(super) fn read(&mut self, expr: &Expr) -> Result<Value> {
        let value = self.place(expr, true)?;
        Ok(self.as_read(expr, value))
    }

    /// An element of a call's result is read at once: if the call was of a getter, the result points
    /// into something that may be written next.
    pub(super) fn as_read(&self, expr: &Expr, mut value: Value) -> Value {
        if !matches!(bare(expr), Expr::Field(_) | Expr::Index(_) | Expr::Unary(_)) {
            return value;
        }
        let is_in_result = |place: &&Place| {
            self.call_results.contains(&place.root) && place.locators().count() > 0
        };
        if value.shadow.places().iter().any(is_in_result) {
            value.hold = Hold::Volatile;
        }
        self.as_copied(value)
    }

    /// A copy out of a closure's untyped parameter is taken at once, since another name may write that.
    pub(super) fn as_copied(&self, mut value: Value) -> Value {
        if self.is_in_untyped_parameter(&value) {
            value.hold = Hold::Volatile;
        }
        value
    }

    pub(super) fn is_in_untyped_parameter(&self, value: &Value) -> bool {
        let is_inside = |place: &&Place| self.untyped_parameters.contains(&place.root);
        value.shadow.places().iter().any(is_inside)
    }

    pub(super) fn length(&mut self, sequence: &Value) -> Int {
        if let Some(Step::Range(_, len)) = sequence
            .origin
            .as_ref()
            .and_then(|origin| origin.path.last())
        {
            return len.clone();
        }
        let code = &sequence.code;
        let len = quote_spanned!(code.span()=> #code.len());
        if sequence
            .var
            .is_some_and(|var| self.parameters.contains(&var))
            && matches!(sequence.ty, Ty::Shared(_))
        {
            return self.read_once(len);
        }
        let len = self.evaluate(len, Ty::Int);
        if let (Some(var), super::Shadow::At(place)) = (len.var, &sequence.shadow) {
            self.vars[var].length_of = Some(place.clone());
        }
        self.as_index(len)
    }

    /// Evaluates a `usize`, keeping the arithmetic so that the backward sweep can redo it.
    pub(super) fn index(&mut self, expr: &Expr) -> Result<Int> {
        if let Some(index) = self.fixed_index(expr) {
            return Ok(index);
        }
        if let Expr::Binary(binary) = bare(expr)
            && let Some(op) = int_op(&binary.op)
        {
            return Ok(self
                .index(&binary.left)?
                .apply(op, self.index(&binary.right)?));
        }
        let value = self.discard_derivative(expr)?;
        Ok(self.as_index(value))
    }

    pub(super) fn as_index(&mut self, value: Value) -> Int {
        if let Ok(literal) = syn::parse2::<syn::LitInt>(value.code.clone())
            && let Ok(number) = literal.base10_parse()
        {
            return Int::Literal(number);
        }
        match value.var {
            Some(var) if !self.vars[var].mutable && !value.ty.has_exclusive() => Int::Var(var),
            _ => {
                let code = &value.code;
                self.evaluate(quote_spanned!(code.span()=> __rt::index(&#code)), Ty::Int);
                Int::Var(self.vars.newest())
            }
        }
    }

    /// What `expr` comes to if it is an index made only of things that never change.
    pub(super) fn fixed_index(&mut self, expr: &Expr) -> Option<Int> {
        match bare(expr) {
            Expr::Lit(syn::ExprLit {
                lit: Lit::Int(number),
                ..
            }) => number.base10_parse().ok().map(Int::Literal),
            Expr::Binary(binary) => {
                let op = int_op(&binary.op)?;
                Some(
                    self.fixed_index(&binary.left)?
                        .apply(op, self.fixed_index(&binary.right)?),
                )
            }
            Expr::Path(_) if let Some(binding) = self.scope.get(variable_name(expr)?) => {
                let value = binding.value()?;
                let var = value
                    .var
                    .filter(|&var| !self.vars[var].mutable && !value.writable)?;
                (value.ty.is_int() || value.ty.is_unknown()).then_some(Int::Var(var))
            }
            Expr::Field(_) if self.is_fixed_parameter(expr) => {
                let code = self.verbatim(expr).code;
                Some(self.read_once(quote_spanned!(expr.span()=> __rt::index(&#code))))
            }
            Expr::MethodCall(call)
                if call.method == "len"
                    && self.infer(expr) == Ty::Int
                    && self.is_fixed_parameter(&call.receiver) =>
            {
                let code = self.verbatim(expr).code;
                Some(self.read_once(code))
            }
            _ => None,
        }
    }

    fn is_fixed_parameter(&self, expr: &Expr) -> bool {
        if let Expr::Field(field) = bare(expr) {
            // A value of unknown type may be a `&mut`, or hold one.
            let whole = root(expr).and_then(|name| self.scope.variable(name));
            let is_steady = |ty: &Ty| matches!(ty, Ty::Shared(_)) || !ty.has_unknown();
            return whole.is_some_and(|it| is_steady(&it.value.ty))
                && self.is_fixed_parameter(&field.base);
        }
        let variable = variable_name(expr).and_then(|name| self.scope.variable(name));
        variable.is_some_and(|variable| {
            self.parameters.contains(&variable.var) && variable.value.hold == Hold::Frozen
        })
    }

    /// An index that is the same throughout the call, and so is saved once.
    fn read_once(&mut self, code: TokenStream) -> Int {
        let text = code.to_token_stream().to_string();
        if let Some((_, var)) = self.fixed_indices.iter().find(|(known, _)| *known == text) {
            return Int::Var(*var);
        }
        let var = self.temporary("n", Ty::Int, Span::call_site());
        self.vars[var].source = Some(code);
        self.fixed_indices.push((text, var));
        Int::Var(var)
    }
}
