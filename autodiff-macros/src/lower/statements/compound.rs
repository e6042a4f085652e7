//! In `v[i] += e`, Rust evaluates `e` first for primitive numbers, and otherwise `i`. Only types tell which.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, Ident, Result, parse_quote_spanned, spanned::Spanned};

use crate::ir::Ty;
use crate::lower::context::Lower;
use crate::lower::model::scope::Binding;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::{bare, field_path, fields_overlap, is_literal, root};
use crate::lower::syntax::uses::Uses;

impl Lower<'_> {
    /// The target and the operand of a compound assignment, evaluated in Rust's order.
    pub fn compound_sides(
        &mut self,
        target: &Expr,
        operand: &Expr,
        expected: &Ty,
    ) -> Result<(Value, Value)> {
        let sides = |this: &mut Self, target: &Expr, operand: &Expr| {
            let value = this.expecting(operand, expected)?;
            let value = this.before_target(value, target);
            Ok((this.target(target)?, value))
        };
        if !self.order_matters(target, operand) {
            return sides(self, target, operand);
        }
        let span = target.span();
        let order = self
            .ir
            .evaluate(quote_spanned!(span=> __rt::confirm::Order), Ty::Discrete);
        self.in_scope(self.scope.clone(), |this| {
            let (name, mut target) = (this.bind_temporary(order.clone()), target.clone());
            let mut indices = Vec::new();
            let base = this.take_indices(&mut target, &mut indices);
            let positions = this.note_positions(&base, operand);
            let operand = this.evaluate_in_order(&name, &indices, operand)?;
            let (place, value) = sides(this, &target, &operand)?;
            let (order, left, right) = (&order.code, &place.code, &value.code);
            this.ir.emit_plain(quote_spanned! {span=>
                if false {
                    #order.link((&__rt::Probe::of(&(&#left, &#right))).assignment_order());
                    loop {}
                }
                #(#order.confirm_position(#positions);)*
            });
            Ok((place, value))
        })
    }

    fn order_matters(&self, target: &Expr, operand: &Expr) -> bool {
        let ty = self.target_type(target);
        let is_generic =
            matches!(&ty, Ty::Float(Some(name)) if self.signature.floats.contains(name));
        let is_float = ty.is_float() && !is_generic;
        let is_primitive = is_float && matches!(self.infer(operand), Ty::Float(_));
        let is_arithmetic = is_float && matches!(bare(operand), Expr::Binary(_));
        let matters = |part: &&Expr| {
            let either = |test: fn(&Self, &Expr, &Expr) -> bool| {
                test(self, part, operand) || test(self, operand, part)
            };
            // What may be moved is of unknown type, which alone is no reason for doubt.
            if self.may_move(part) {
                let acts = self.acts(part) || self.acts(operand);
                either(Self::disturbs) && (!is_float || acts && !is_arithmetic)
            } else {
                either(Self::disturbs) || !is_arithmetic && either(Self::disturbs_unseen)
            }
        };
        !ty.is_inert() && !is_primitive && evaluated_parts(target).iter().any(matters)
    }

    /// No slice has a compound assignment, so the last index of a sequence is a position.
    fn target_type(&self, target: &Expr) -> Ty {
        match bare(target) {
            Expr::Index(index) if self.infer(&index.expr).is_sequence() => {
                self.infer(&index.expr).element()
            }
            other => self.infer(other),
        }
    }

    pub fn may_move(&self, expr: &Expr) -> bool {
        let uses = Uses::of(expr);
        let moved = |places: &[Expr]| {
            let types = places.iter().map(|place| self.infer(place));
            types
                .filter(|ty| !ty.is_float() && !ty.is_int() && ty.references() == 0)
                .count()
        };
        moved(&uses.handed) > moved(&uses.receivers)
    }

    /// Whether it may write a variable, or calls a closure that is `mut`.
    fn acts(&self, expr: &Expr) -> bool {
        let called = self.scope.resolve(&Uses::of(expr).called);
        self.scope.may_write(expr)
            || called
                .iter()
                .filter_map(Binding::value)
                .any(|it| it.writable)
    }

    /// Whether running `one` may change the value of `other`.
    fn disturbs(&self, one: &Expr, other: &Expr) -> bool {
        let (uses, others) = (Uses::of(one), Uses::of(other));
        let calls_closure = |uses: &Uses| !self.scope.resolve(&uses.called).is_empty();
        let is_borrow = |name: &Ident| self.scope.variable(name).is_some_and(|it| it.is_borrow());
        let is_writable = |name: &&Ident| {
            let value = self.scope.get(name).and_then(Binding::value);
            value.is_some_and(|it| it.writable)
        };
        let is_indirect = calls_closure(&uses) || uses.names.iter().any(is_borrow);
        let mut exposed = others.names.iter().filter(is_writable);
        (self.scope.may_write(one) || calls_closure(&uses))
            && (calls_closure(&others)
                || exposed.any(|name| is_indirect || uses.names.contains(name)))
    }

    /// Like `disturbs`, where only types could tell: through a macro, an iterator, a cell, a `&mut`
    /// that no text shows, or a method that is named like a reader.
    fn disturbs_unseen(&self, one: &Expr, other: &Expr) -> bool {
        let (uses, others) = (Uses::of(one), Uses::of(other));
        let can_change = |name: &Ident| match self.scope.get(name) {
            Some(Binding::Stream(_)) => true,
            binding => binding.and_then(Binding::value).is_some_and(|it| {
                it.writable || it.ty == Ty::Unknown || uses.smuggles && it.ty.is_unknown()
            }),
        };
        let is_mentioned = |place: &Expr| {
            let mut places = others.places.iter();
            root(place).is_some_and(|name| {
                can_change(name)
                    && places.any(|(it, fields)| it == name && fields_overlap(fields, place))
            })
        };
        let places = uses.shown.iter().chain(&uses.handed).chain(&uses.assigned);
        let mut names = uses.borrowed_unseen().chain(&uses.lent);
        names.any(|name| can_change(name) && others.names.contains(name))
            || places
                .filter(|it| self.is_open_to_writes(it))
                .any(is_mentioned)
    }

    /// Puts names in the place of the indices of `place` that have to run. Returns what they lead from.
    fn take_indices(&mut self, place: &mut Expr, taken: &mut Vec<(Ident, Expr)>) -> Expr {
        match place {
            Expr::Field(syn::ExprField { base: whole, .. })
            | Expr::Paren(syn::ExprParen { expr: whole, .. })
            | Expr::Group(syn::ExprGroup { expr: whole, .. })
            | Expr::Unary(syn::ExprUnary { expr: whole, .. }) => self.take_indices(whole, taken),
            Expr::Index(syn::ExprIndex { expr, index, .. }) => {
                let base = self.take_indices(expr, taken);
                let is_fixed = is_literal(index) || self.fixed_index(index).is_some();
                if !is_fixed && !matches!(bare(index), Expr::Range(_)) {
                    let name = self.ir.names.temporary("index", index.span());
                    let written = std::mem::replace(&mut **index, syn::parse_quote!(#name));
                    taken.push((name, written));
                }
                base
            }
            base => base.clone(),
        }
    }

    /// Runs the indices and the operand, whichever `order` says first. Returns what stands for the operand.
    fn evaluate_in_order(
        &mut self,
        order: &Ident,
        indices: &[(Ident, Expr)],
        operand: &Expr,
    ) -> Result<Expr> {
        if indices.is_empty() {
            return Ok(operand.clone());
        }
        let span = operand.span();
        let held = self.ir.names.temporary("operand", span);
        let (names, indices): (Vec<_>, Vec<_>) = indices.iter().cloned().unzip();
        let target = quote_spanned!(span=> #(let #names = __rt::detach(#indices);)*);
        let (right, all) = (quote!(let #held = #operand;), quote!((#(#names,)* #held)));
        self.local(&match parse_quote_spanned! {span=>
            let #all = if #order.is_target_first() { #target #right #all } else { #right #target #all };
        } {
            syn::Stmt::Local(local) => local,
            _ => unreachable!("it starts with `let`"),
        })?;
        Ok(syn::parse_quote!(#held))
    }

    fn bind_temporary(&mut self, value: Value) -> Ident {
        let name = self.ir.names.temporary("early", value.span());
        self.scope.bind(&name, Binding::Operand(value.into()));
        name
    }

    /// For each integer that goes to a call in `base` and that `operand` may change, a test that it has not.
    fn note_positions(&mut self, base: &Expr, operand: &Expr) -> Vec<TokenStream> {
        let (uses, mut tests) = (Uses::of(operand), Vec::new());
        let handed = uses.handed.iter().filter_map(root);
        let changed: Vec<&Ident> = uses.written.iter().chain(handed).collect();
        for (name, fields) in Uses::of(base).places {
            let is_changed = root(base) != Some(&name) && changed.contains(&&name);
            let variable = self.scope.variable(&name);
            let Some(variable) = variable.filter(|it| is_changed && it.value.writable) else {
                continue;
            };
            let (code, stars) = (
                &variable.value.code,
                vec![quote!(*); variable.value.ty.references()],
            );
            let integer = quote_spanned!(name.span()=> &(#(#stars)* #code)#(.#fields)*);
            let now =
                quote_spanned!(name.span()=> (&__rt::Probe::of(#integer)).as_position(#integer));
            let before = self.ir.evaluate(now.clone(), Ty::Discrete).code;
            tests.push(quote!(#before == #now));
        }
        tests
    }
}

/// The indices of a place, and the call that it starts from.
fn evaluated_parts(place: &Expr) -> Vec<&Expr> {
    match bare(place) {
        _ if field_path(place).is_some() => Vec::new(),
        Expr::Field(syn::ExprField { base: whole, .. })
        | Expr::Unary(syn::ExprUnary { expr: whole, .. }) => evaluated_parts(whole),
        Expr::Index(index) => [evaluated_parts(&index.expr), vec![&index.index]].concat(),
        other => vec![other],
    }
}
