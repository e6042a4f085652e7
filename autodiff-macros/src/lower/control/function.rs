//! A whole body: its parameters, its items and its result.

use quote::{ToTokens, quote};
use syn::{Pat, Result, spanned::Spanned};

use crate::ir::{Function, Param, Program, Step, Stmt, Ty, VarId};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Variable};
use crate::lower::model::value::{Shadow, Value};
use crate::lower::state::marks::Mark;
use crate::lower::syntax::refusal::refuse;
use crate::signature::{Receiver, Role};

impl Lower<'_> {
    pub fn function(&mut self, body: &syn::Block) -> Result<Function> {
        let params = self.parameters()?;
        let stmts = self.hoist_items(body);
        let output = &self.signature.output;
        let value = self.returning(self.ty(output), body.span(), |this| {
            match stmts.split_last() {
                Some((syn::Stmt::Expr(items, None), before)) if this.signature.gives_items => {
                    this.statements(before, &Ty::UNIT)
                        .map(|last| this.ir.discard(&last))?;
                    if this.supply(items).writes_items {
                        let place = "out of an iterator that writes through its items";
                        return Err(refuse(items, place, "return them in a `Vec`"));
                    }
                    this.iterator_value(items)
                }
                _ => this.statements(&stmts, &this.ty(output)),
            }
        })?;
        let result = self.own_result(value, Some(output));
        Ok(Function {
            params,
            environment: None,
            body: self.ir.finish_body(),
            reports_floats: self.marks.reports_floats,
            result,
        })
    }

    pub fn into_program(mut self, function: Function) -> Program {
        self.ir.items.extend(self.scope.confirmations());
        Program {
            function,
            vars: self.ir.vars,
            items: self.ir.items,
            has_inner_items: self.marks.inner_items > 0,
            erase: self.signature.erase,
        }
    }

    /// Items go where the backward sweep sees them too. A macro stays: it can name variables.
    pub fn hoist_items(&mut self, body: &syn::Block) -> Vec<syn::Stmt> {
        let is_item = |stmt: &syn::Stmt| matches!(stmt, syn::Stmt::Item(item) if !matches!(item, syn::Item::Macro(_)));
        let (items, stmts): (Vec<_>, Vec<_>) = body.stmts.iter().cloned().partition(is_item);
        for item in &items {
            if let syn::Stmt::Item(syn::Item::Const(constant)) = item {
                self.scope
                    .bind(&constant.ident, Binding::Constant(self.ty(&constant.ty)));
            }
        }
        self.ir.items.extend(quote!(#(#items)*));
        stmts
    }

    pub fn parameters(&mut self) -> Result<Vec<Param>> {
        let mut params = Vec::new();
        for param in &self.signature.params {
            let ty = self.ty(&param.ty).refined(&self.bounded_type(&param.ty));
            self.ir.names.reserve(&param.name);
            let var = self.ir.vars.add(param.name.clone(), ty.clone());
            self.ir.vars[var].label =
                matches!(&param.pat, Pat::Ident(_)).then(|| param.name.clone());
            self.ir.vars[var].is_passed_on =
                params.is_empty() && self.signature.receiver == Receiver::PassedOn;
            if self.signature.is_drawn_from(param) {
                self.marks[Mark::Drawn].push(var);
            }
            let is_optional = crate::signature::types::optional_borrow(&param.ty).is_some();
            let written = matches!(ty, Ty::Exclusive(_)) || is_optional;
            let is_slice = crate::signature::types::fixed_slice(&param.ty).is_some();
            params.push(Param {
                var,
                written,
                is_slice,
            });
            self.marks[Mark::Parameter].push(var);
            if let Role::Closure(closure) = &param.role {
                self.scope.bind(
                    &param.name,
                    Binding::ClosureParameter(
                        self.ir.variable_value(var, true).into(),
                        self.ty(&closure.output),
                    ),
                );
                continue;
            }
            let mut value = self
                .ir
                .variable_value(var, matches!(param.role, Role::Differentiated));
            if is_optional && value.is_active() {
                // It is lent the shadow of what it may point to.
                let lent = self.ir.vars.add(
                    self.ir.names.temporary("lent", param.name.span()),
                    ty.element(),
                );
                *params.last_mut().expect("just pushed") = Param {
                    var: lent,
                    written,
                    is_slice,
                };
                value.shadow = Shadow::Parts(vec![(Step::PAYLOAD, Shadow::At(lent.into()))]);
            }
            if matches!(&ty, Ty::Shared(floats) if floats.is_floats()) {
                value.origin = Some(var.into());
            }
            match &param.pat {
                Pat::Ident(plain)
                    if plain.mutability.is_none() || plain.ident == "self" && written =>
                {
                    let constant_parameter = written && !value.is_active();
                    let variable = Variable {
                        constant_parameter,
                        ..Variable::new(var, value, &plain.ident)
                    };
                    self.scope
                        .bind(&plain.ident, Binding::Variable(variable.into()));
                }
                Pat::Ident(advanced) if matches!(ty, Ty::Iterator(_)) && value.is_active() => {
                    let stream = self.stream_over(value);
                    self.bind_stream_value(advanced, stream)?;
                }
                pattern => self.bind_let(pattern, value, Vec::new())?,
            }
        }
        Ok(params)
    }

    /// What the bounds of a type parameter tell of it.
    fn bounded_type(&self, ty: &syn::Type) -> Ty {
        let generics = &self.signature.generics;
        let is_named = |name: &dyn ToTokens| {
            name.to_token_stream().to_string() == ty.to_token_stream().to_string()
        };
        let inline = generics
            .type_params()
            .filter(|param| is_named(&param.ident))
            .flat_map(|param| &param.bounds);
        let predicates = generics
            .where_clause
            .iter()
            .flat_map(|clause| &clause.predicates);
        let separate = predicates.filter_map(|predicate| match predicate {
            syn::WherePredicate::Type(bounded) if is_named(&bounded.bounded_ty) => {
                Some(&bounded.bounds)
            }
            _ => None,
        });
        Ty::of_bounds(inline.chain(separate.flatten()), &self.signature.floats)
    }

    /// Puts a function's result in a variable with a shadow of its own.
    pub fn own_result(&mut self, value: Value, ty: Option<&syn::Type>) -> VarId {
        if let (Some(var), Some(ty), true) = (value.var, ty, value.fresh) {
            self.ir.vars[var]
                .annotation
                .get_or_insert_with(|| ty.clone());
            self.ir.vars[var].ty = self.ty(ty).refined(&value.ty);
            if value.is_active() {
                if self.ir.is_unmentioned_since_defined(var) {
                    let name = self.ir.names.result(self.ir.name(var).span());
                    self.ir.rename(var, name);
                }
                return var;
            }
        }
        let name = self.ir.names.result(value.span());
        let result = self.ir.vars.add(
            name,
            ty.map_or(Ty::Unknown, |ty| self.ty(ty)).refined(&value.ty),
        );
        self.ir.vars[result].annotation = ty.cloned();
        // A body that ends in a statement gives `()`, or else does not end.
        let is_unit = ty.is_none_or(|ty| self.ty(ty) == Ty::UNIT);
        let code = if !value.code.is_empty() {
            value.code.clone()
        } else if is_unit {
            quote!(())
        } else {
            quote!(__rt::never())
        };
        self.ir.stmts.push(Stmt::define(result, code));
        self.ir.give_shadow(result, &value);
        result
    }
}
