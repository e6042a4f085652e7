//! Assignment: plain, compound and destructuring.

use std::rc::Rc;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{BinOp, Error, Expr, Ident, Pat, Result, parse_quote_spanned, spanned::Spanned};

use super::effects::Uses;
use super::scope::Variable;
use super::syntax::{bare, is_place, root, variable_name};
use super::{Lower, Shadow, Value, operator};
use crate::ir::{Callee, FlowKind, Plain, ShadowType, Stmt, Ty, VarId};

impl Lower<'_> {
    pub(super) fn assign(&mut self, target: &Expr, source: &Expr) -> Result<()> {
        if !is_place(target) {
            return self.destructure(target, source);
        }
        let ty = self.infer(target);
        if let (Ty::Float(_), Expr::Binary(sum)) = (&ty, bare(source))
            && let BinOp::Add(plus) = sum.op
            && let Some(name) = variable_name(target)
            && variable_name(&sum.left) == Some(name)
            && !Uses::of(&sum.right).borrowed_unseen().any(|it| it == name)
            && !self.may_write(&sum.right)
        {
            let (term, op) = (&sum.right, syn::Token![+=](plus.span));
            return self.compound(&parse_quote_spanned!(plus.span=> #target #op (#term)));
        }
        let value = self.expecting(source, &ty)?;
        let value = self.before_target(value, target);
        let place = self.target(target)?;
        if place.ty.has_exclusive() && (place.is_active() || value.is_active()) {
            let (left, right) = (&place.code, &value.code);
            self.emit_plain(quote_spanned!(target.span()=> #left = #right;));
            self.will_point_into(self.lenders(source), source);
            self.repoint(&place, &value);
            return Ok(());
        }
        self.store(target, place, value)
    }

    /// The left side of an assignment. What it dereferences, or reaches into though it is not `mut`, is a `&mut`.
    pub(super) fn target(&mut self, target: &Expr) -> Result<Value> {
        let variable = root(target).and_then(|name| self.scope.variable(name));
        if let Some(variable) = variable
            .filter(|variable| !self.vars[variable.var].mutable && variable.value.ty == Ty::Unknown)
        {
            self.varied.insert(variable.site.as_borrow());
        }
        let outer = std::mem::replace(&mut self.is_target, true);
        let place = self.place(target, true);
        self.is_target = outer;
        place.inspect(|place| self.confirm_element(place))
    }

    fn store(&mut self, target: &Expr, place: Value, mut value: Value) -> Result<()> {
        let variable = variable_name(target)
            .and_then(|name| self.scope.variable(name))
            .cloned();
        if value.is_active() && !place.ty.is_inert() {
            self.vary(target, &place, true);
        }
        let from = self.place_of(&mut value);
        let (left, right) = (&place.code, &value.code);
        let temporary = self.use_up(&value);
        self.emit_assignment(
            &place,
            quote_spanned!(target.span()=> #left = #right;),
            temporary,
        );
        if let Some(variable) = &variable {
            self.vars[variable.var].ty = place.ty.clone().refined(&value.ty);
            if place.is_active() && !variable.starts_constant {
                self.stmts
                    .push(Stmt::Link(variable.var, ShadowType::OfValue(left.clone())));
            }
        }
        let kind = value.flow_kind();
        let checked = variable.is_none() && place.ty.has_unknown() || value.ty.has_exclusive();
        self.flow_over(&place.shadow, from, kind, checked, target.span());
        Ok(())
    }

    /// `(a, b) = value` is `let (x, y) = value; a = x; b = y;`.
    fn destructure(&mut self, target: &Expr, source: &Expr) -> Result<()> {
        let mut assignments = Vec::new();
        let pattern = self.as_pattern(target, &mut assignments);
        let (targets, names): (Vec<_>, Vec<_>) = assignments.into_iter().unzip();
        let (lenders, value) = (self.lenders(source), self.expr(source)?);
        let lenders = if value.ty.has_exclusive() {
            lenders
        } else {
            Vec::new()
        };
        self.in_scope(self.scope.clone(), |this| {
            this.bind_let(&pattern, value, lenders)?;
            targets.iter().zip(names).try_for_each(|(target, name)| {
                this.assign(target, &parse_quote_spanned!(name.span()=> #name))
            })
        })
    }

    fn as_pattern(&mut self, target: &Expr, assignments: &mut Vec<(Expr, Ident)>) -> Pat {
        let mut all = |targets: Vec<&Expr>| -> Vec<Pat> {
            targets
                .into_iter()
                .map(|target| self.as_pattern(target, assignments))
                .collect()
        };
        let span = target.span();
        match bare(target) {
            Expr::Infer(_) | Expr::Range(_) => parse_quote_spanned!(span=> #target),
            Expr::Tuple(tuple) => {
                let parts = all(tuple.elems.iter().collect());
                parse_quote_spanned!(span=> (#(#parts,)*))
            }
            Expr::Array(array) => {
                let parts = all(array.elems.iter().collect());
                parse_quote_spanned!(span=> [#(#parts),*])
            }
            Expr::Call(call) => {
                let (path, parts) = (&call.func, all(call.args.iter().collect()));
                parse_quote_spanned!(span=> #path(#(#parts),*))
            }
            Expr::Struct(literal) => {
                let parts = all(literal.fields.iter().map(|field| &field.expr).collect());
                let (path, members, rest) = (
                    &literal.path,
                    literal.fields.iter().map(|field| &field.member),
                    literal.dot2_token,
                );
                parse_quote_spanned!(span=> #path { #(#members: #parts,)* #rest })
            }
            place => {
                let name = self.names.temporary("new", span);
                assignments.push((place.clone(), name.clone()));
                parse_quote_spanned!(span=> #name)
            }
        }
    }

    pub(super) fn compound(&mut self, binary: &syn::ExprBinary) -> Result<()> {
        let (target, op, span) = (&*binary.left, binary.op, binary.op.span());
        let (ty, name) = (self.infer(target), operator::trait_name(&op));
        let expected = if name.is_some() { &ty } else { &Ty::Discrete };
        let (place, value) = self.compound_sides(target, &binary.right, expected)?;
        let (left, right) = (&place.code, &value.code);
        let Some(name) =
            name.filter(|_| !place.ty.is_inert() && (place.is_active() || value.is_active()))
        else {
            let check = place
                .is_active()
                .then(|| quote_spanned!(span=> __rt::discrete(&#left);));
            self.emit_plain(quote!(#left #op #right; #check));
            return Ok(());
        };
        if value.is_active() {
            self.vary(target, &place, true);
        }
        if !matches!(place.ty, Ty::Float(_)) {
            // The rule is lent the target, so it must not be lent part of it again as the operand.
            let value = if value.hold == super::Hold::Frozen || value.ty.references() > 0 {
                value
            } else {
                self.copy(value)
            };
            let borrow = place
                .clone()
                .seen_as(quote!(&mut #left), place.ty.clone().borrowed(true));
            let marker = Callee::Operator(Ident::new(&format!("{name}Assign"), span));
            self.call_sibling(
                marker,
                vec![
                    Value {
                        writable: true,
                        ..borrow
                    },
                    value,
                ],
                None,
                span,
            );
            return Ok(());
        }
        if !matches!(name, "Add" | "Sub") {
            let result = self.float_operator(name, span, place.clone(), value);
            return self.store(target, place, result);
        }
        if let Some(var) = place.var {
            self.vars[var].ty = place.ty.clone().refined(value.ty.peeled());
        }
        self.accumulate(
            &place,
            op,
            value,
            if name == "Add" {
                FlowKind::Add
            } else {
                FlowKind::Subtract
            },
        );
        Ok(())
    }

    pub(super) fn accumulate(&mut self, total: &Value, op: BinOp, mut term: Value, kind: FlowKind) {
        let from = self.place_of(&mut term);
        let (left, right) = (&total.code, &term.code);
        // A template may have wrapped the term.
        let temporary = self
            .use_up(&term)
            .filter(|&var| self.name(var) == right.to_string());
        self.emit_assignment(total, quote!(#left #op #right;), temporary);
        if from.is_some() {
            self.flow_over(&total.shadow, from, kind, false, op.span());
        }
    }

    pub(super) fn emit_assignment(
        &mut self,
        left: &Value,
        code: TokenStream,
        temporary: Option<VarId>,
    ) {
        let assigns = if let Shadow::At(place) = &left.shadow {
            Some((place.clone(), left.code.clone()))
        } else {
            None
        };
        self.stmts.push(Stmt::Plain(Plain {
            code,
            assigns,
            temporary,
            ..Plain::default()
        }));
    }

    /// Records that `target` is given a differentiated value: `surely`, or if a callee so chooses.
    pub(super) fn vary(&mut self, target: &Expr, place: &Value, surely: bool) {
        let mut pending: Vec<Rc<Variable>> = root(target)
            .and_then(|name| self.scope.variable(name))
            .cloned()
            .into_iter()
            .collect();
        if pending.is_empty() {
            pending = self.lenders(target);
        }
        let constant_parameter = self.vary_all(pending);
        if surely && !place.ty.peeled().has_exclusive() {
            self.will_write_through(&place.shadow);
        }
        let advice = match constant_parameter {
            Some(var) => format!(
                "add `{}` to `wrt(..)`, or write `detach(..)` of the value",
                self.name(var)
            ),
            None => "a map, a cell or a static keeps none, so use a local variable, \
                     a `Vec` or a derived type, or write `detach(..)` of the value"
                .to_owned(),
        };
        let is_lost = !place.is_active() || constant_parameter.is_some();
        if surely && is_lost {
            let message = format!(
                "#[differentiate] would lose the derivative of what is written here: {advice}"
            );
            self.lost_write
                .get_or_insert(Error::new_spanned(target.to_token_stream(), message));
        }
    }

    /// Has the next pass give these and their lenders shadows. Returns a parameter that can have none.
    pub(super) fn vary_all(&mut self, mut pending: Vec<Rc<Variable>>) -> Option<VarId> {
        let mut constant_parameter = None;
        while let Some(variable) = pending.pop() {
            if variable.constant_parameter {
                constant_parameter = Some(variable.var);
            } else if !variable.value.is_active() || variable.starts_constant {
                self.varied.insert(variable.site.clone());
            }
            pending.extend(variable.lenders.iter().cloned());
        }
        constant_parameter
    }
}
