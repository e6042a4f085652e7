//! Assignment: plain, compound and destructuring.

use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, Ident, Pat, Result, parse_quote_spanned, spanned::Spanned};

use crate::ir::{Callee, FlowKind, ShadowType, Stmt, Ty};
use crate::lower::context::Lower;
use crate::lower::expressions::operator::trait_name;
use crate::lower::expressions::place::Purpose;
use crate::lower::model::value::{Hold, Value};
use crate::lower::state::findings::Finding;
use crate::lower::syntax::forms::{bare, is_place, variable_name};
use crate::lower::syntax::uses::Uses;

impl Lower<'_> {
    pub fn assign(&mut self, target: &Expr, source: &Expr) -> Result<()> {
        if !is_place(target) {
            return self.destructure(target, source);
        }
        let ty = self.infer(target);
        if let (Ty::Float(_), Expr::Binary(sum)) = (&ty, bare(source))
            && let BinOp::Add(plus) = sum.op
            && let Some(name) = variable_name(target)
            && variable_name(&sum.left) == Some(name)
            && !Uses::of(&sum.right).borrowed_unseen().any(|it| it == name)
            && !self.scope.may_write(&sum.right)
        {
            let (term, op) = (&sum.right, syn::Token![+=](plus.span));
            return self.compound(&parse_quote_spanned!(plus.span=> #target #op (#term)));
        }
        let value = self.expecting(source, &ty)?;
        let value = self.before_target(value, target);
        let place = self.target(target)?;
        if place.ty.has_exclusive() && (place.is_active() || value.is_active()) {
            let (left, right) = (&place.code, &value.code);
            self.ir
                .emit_plain(quote_spanned!(target.span()=> #left = #right;));
            self.will_point_into(self.lenders(source), source);
            self.repoint(&place, &value);
            return Ok(());
        }
        self.store(target, place, value)
    }

    /// The left side of an assignment. What it dereferences, or reaches into though it is not `mut`, is a `&mut`.
    pub fn target(&mut self, target: &Expr) -> Result<Value> {
        let variable = self.scope.root_of(target);
        if let Some(variable) = variable.filter(|variable| {
            !self.ir.vars[variable.var].mutable && variable.value.ty == Ty::Unknown
        }) {
            self.findings.note(Finding::Borrow, &variable.site);
        }
        let place = self.place_for(Purpose::Assign, target, true);
        place.inspect(|place| self.ir.confirm_element(place))
    }

    fn store(&mut self, target: &Expr, place: Value, mut value: Value) -> Result<()> {
        let variable = self.scope.variable_of(target).cloned();
        if value.is_active() && !place.ty.is_inert() {
            self.vary(target, &place, true);
        }
        let from = self.ir.place_of(&mut value);
        let (left, right) = (&place.code, &value.code);
        let temporary = self.ir.use_up(&value);
        self.ir.emit_assignment(
            &place,
            quote_spanned!(target.span()=> #left = #right;),
            temporary,
        );
        if let Some(variable) = &variable {
            self.ir.vars[variable.var].ty = place.ty.clone().refined(&value.ty);
            if place.is_active() && !variable.starts_constant {
                self.ir
                    .stmts
                    .push(Stmt::Link(variable.var, ShadowType::OfValue(left.clone())));
            }
        }
        let kind = value.flow_kind();
        let checked = variable.is_none() && place.ty.has_unknown() || value.ty.has_exclusive();
        self.ir
            .flow_over(&place.shadow, from, kind, checked, target.span());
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
                let name = self.ir.names.temporary("new", span);
                assignments.push((place.clone(), name.clone()));
                parse_quote_spanned!(span=> #name)
            }
        }
    }

    pub fn compound(&mut self, binary: &syn::ExprBinary) -> Result<()> {
        let (target, op, span) = (&*binary.left, binary.op, binary.op.span());
        let (ty, name) = (self.infer(target), trait_name(&op));
        let expected = if name.is_some() { &ty } else { &Ty::Discrete };
        let (place, value) = self.compound_sides(target, &binary.right, expected)?;
        let place = match value.is_active() {
            true => place,
            false => self.skipped_constant(target).unwrap_or(place),
        };
        let (left, right) = (&place.code, &value.code);
        let Some(name) =
            name.filter(|_| !place.ty.is_inert() && (place.is_active() || value.is_active()))
        else {
            let check = place
                .is_active()
                .then(|| quote_spanned!(span=> __rt::discrete(&#left);));
            self.ir.emit_plain(quote!(#left #op #right; #check));
            return Ok(());
        };
        if value.is_active() {
            self.vary(target, &place, true);
        }
        if !matches!(place.ty, Ty::Float(_)) {
            // The rule is lent the target, so it must not be lent part of it again as the operand.
            let value = if value.hold == Hold::Frozen || value.ty.references() > 0 {
                value
            } else {
                self.ir.copy(value)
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
            let result = self.ir.float_operator(name, span, place.clone(), value);
            return self.store(target, place, result);
        }
        if let Some(var) = place.var {
            self.ir.vars[var].ty = place.ty.clone().refined(value.ty.peeled());
        }
        self.ir.accumulate(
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
}
