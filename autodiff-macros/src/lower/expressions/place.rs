//! Places: variables, fields, elements, dereferences and borrows.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, RangeLimits, Result, UnOp, spanned::Spanned};

use crate::ir::{Int, Locate, Locator, Place, Step, Stmt, Ty};
use crate::lower::context::Lower;
use crate::lower::library::maps::as_query;
use crate::lower::model::scope::Binding;
use crate::lower::model::value::{Goal, Hold, Value};
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::{bare, is_literal, is_place};
use crate::lower::syntax::refusal::refuse;

/// Why a place is named.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Use,
    Assign,
    /// It is never run, and every container in it counts as one of std.
    Describe,
}

impl Lower<'_> {
    /// Names a place without reading it. One that `is_sized` is not a slice, so an index of
    /// unknown type in it is a number.
    pub fn place(&mut self, expr: &Expr, is_sized: bool) -> Result<Value> {
        match bare(expr) {
            // This spares the stack a large frame for each link of a chain.
            link @ Expr::MethodCall(_) => self.temporary_place(Purpose::Use, link),
            _ => self.place_for(Purpose::Use, expr, is_sized),
        }
    }

    pub fn place_for(&mut self, purpose: Purpose, expr: &Expr, is_sized: bool) -> Result<Value> {
        let is_shape = purpose == Purpose::Describe;
        match bare(expr) {
            Expr::Path(_) => self.path(expr),
            _ if purpose == Purpose::Use
                && let Some(constant) = self.skipped_constant(expr) =>
            {
                Ok(constant)
            }
            Expr::Field(field) => {
                let (mut base, member) =
                    (self.place_for(purpose, &field.base, false)?, &field.member);
                if base.fields.is_some() && self.goal != Goal::Place {
                    base = self.ir.own_temporary(&field.base, base);
                }
                let ty = match member {
                    syn::Member::Unnamed(position) => base.ty.field(position.index as usize),
                    syn::Member::Named(_) => Ty::Unknown,
                };
                let (code, dot) = (base.code.clone(), field.dot_token);
                Ok(base.part(Step::field(member), quote!(#code #dot #member), ty))
            }
            Expr::Index(index) => {
                let base = self.place_for(purpose, &index.expr, false)?;
                let is_payload = is_shape && matches!(base.ty.peeled(), Ty::Optional(_));
                let base = if is_payload {
                    base
                } else {
                    self.ir.whole(base)
                };
                self.element(base, index, is_sized, is_shape)
            }
            Expr::Unary(syn::ExprUnary {
                op: op @ UnOp::Deref(_),
                expr: pointer,
                ..
            }) => {
                let pointer = self.place_for(purpose, pointer, true)?;
                let (code, ty) = (pointer.code.clone(), pointer.ty.target());
                if pointer.is_active() && pointer.ty == Ty::Unknown && !is_shape {
                    self.ir
                        .emit_plain(quote_spanned!(op.span()=> __rt::is_pointer(&#code);));
                }
                Ok(pointer.seen_as(quote_spanned!(op.span()=> (#op #code)), ty))
            }
            // In a variable it would get no expected type, and would not be promoted to a static.
            Expr::Reference(borrow)
                if borrow.mutability.is_none() && self.may_hold_fixed_objects(&borrow.expr) =>
            {
                Ok(Value::plain(quote!((#borrow)), self.infer(expr)))
            }
            Expr::Reference(borrow) => {
                let (mut target, exclusive) = (
                    self.place_for(purpose, &borrow.expr, false)?,
                    borrow.mutability.is_some(),
                );
                if exclusive && !is_place(&borrow.expr) {
                    let evaluated = if target.fresh {
                        target
                    } else {
                        self.ir.copy(target)
                    };
                    target = self.ir.scratch(evaluated);
                } else if exclusive {
                    target = self.ir.own_temporary(&borrow.expr, target);
                }
                if exclusive && !is_shape {
                    self.ir.confirm_element(&target);
                }
                let (and, mutability, code) =
                    (borrow.and_token, borrow.mutability, target.code.clone());
                let (ty, writable) = (target.ty.clone().borrowed(exclusive), exclusive);
                Ok(Value { writable, ..target }
                    .seen_as(quote_spanned!(borrow.span()=> (#and #mutability #code)), ty))
            }
            other => self.temporary_place(purpose, other),
        }
    }

    fn temporary_place(&mut self, purpose: Purpose, other: &Expr) -> Result<Value> {
        let expected = match purpose {
            Purpose::Assign => Ty::Unknown.borrowed(true),
            Purpose::Use | Purpose::Describe => Ty::Unknown,
        };
        let value = self.expecting(other, &expected)?;
        Ok(self.apart_from_variable(other, value))
    }

    fn path(&mut self, expr: &Expr) -> Result<Value> {
        let Some(binding) = self.scope.binding_of(expr).cloned() else {
            return Ok(Value::plain(expr, self.infer(expr)));
        };
        match binding {
            Binding::Variable(variable) => {
                let code = self.verbatim(expr).code;
                Ok(Value {
                    code,
                    ty: self.ir.vars[variable.var].ty.clone(),
                    shadow: self.ir.as_it_points(&variable.value, expr.span()),
                    ..variable.value.clone()
                })
            }
            Binding::Operand(value) => Ok(Value {
                fresh: false,
                shadow: self.ir.as_it_points(&value, expr.span()),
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

    fn element(
        &mut self,
        base: Value,
        expr: &syn::ExprIndex,
        is_sized: bool,
        is_shape: bool,
    ) -> Result<Value> {
        self.check_not_repointed(&base, &[&expr.index]);
        let base = match bare(&expr.index) {
            Expr::Range(_) => self.before_replacing(base, &[&expr.index]),
            _ => base,
        };
        let seen = match is_shape {
            true => None,
            false => self.note_target(&base, &[&expr.index]),
        };
        let (span, container) = (expr.bracket_token.span.join(), base.code.clone());
        let indexed = |index: TokenStream| quote_spanned!(span=> #container[#index]);
        let is_std = base.ty.is_sequence() || is_shape;
        if let Expr::Range(range) = bare(&expr.index)
            && (is_std || base.is_active())
        {
            let start = range
                .start
                .as_ref()
                .map_or(Ok(Int::ZERO), |start| self.index(start))?;
            let end = range.end.as_ref().map(|end| self.index(end)).transpose()?;
            self.confirm_target(seen, None);
            let (from, limits) = (start.code(&self.ir.vars, span), range.limits);
            let to = end.as_ref().map(|end| end.code(&self.ir.vars, span));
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
        if is_std && (is_sized || self.types().is_position(&expr.index)) {
            let index = self.index(&expr.index)?;
            self.confirm_target(seen, Some(quote!(0usize)));
            let (code, ty) = (indexed(index.code(&self.ir.vars, span)), base.ty.element());
            return Ok(base.part(Step::Index(index), code, ty));
        }
        let index = self.discard_derivative(&expr.index)?;
        let index = if is_literal(&expr.index) {
            index
        } else {
            self.ir.keep(index)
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
        let locator = self.ir.temporary("at", Ty::Unknown, span);
        let by = Locator::Index {
            base: container.clone(),
            index: match !is_shape && self.is_map(&expr.expr) {
                true => as_query(&index),
                false => index.clone(),
            },
            span,
        };
        self.ir.stmts.push(Stmt::Locate(Locate { locator, by }));
        // The code of a place may be used more than once, so it must not use up its index.
        let index = match !self.types().is_position(&expr.index) && !is_literal(&expr.index) {
            true => quote_spanned!(span=> ::core::clone::Clone::clone(&#index)),
            false => index,
        };
        Ok(base.part(Step::Located(locator), indexed(index), Ty::Unknown))
    }

    /// The value at a place.
    pub fn read(&mut self, expr: &Expr) -> Result<Value> {
        let value = self.place(expr, true)?;
        Ok(self.as_read(expr, value))
    }

    /// An element of a call's result is read at once: if the call was of a getter, the result points
    /// into something that may be written next.
    pub fn as_read(&self, expr: &Expr, mut value: Value) -> Value {
        if !matches!(bare(expr), Expr::Field(_) | Expr::Index(_) | Expr::Unary(_)) {
            return value;
        }
        let is_in_result = |place: &&Place| {
            self.marks.has(Mark::CallResult, place.root) && place.locators().count() > 0
        };
        if value.shadow.places().iter().any(is_in_result) {
            value.hold = Hold::Volatile;
        }
        self.as_copied(value)
    }

    /// A copy out of a closure's untyped parameter is taken at once, since another name may write that.
    pub fn as_copied(&self, mut value: Value) -> Value {
        if self.ir.is_in_untyped_parameter(&value) {
            value.hold = Hold::Volatile;
        }
        value
    }
}
