//! Declaring variables: each shares the shadow of its value, or takes a copy.

use std::rc::Rc;

use quote::quote;
use syn::{Ident, Pat, PatIdent, Result, Type};

use super::pattern::Matched;
use super::scope::{Binding, Site, Variable};
use super::value::can_alias;
use super::{Lower, Value};
use crate::ir::{Int, Plain, ShadowType, Stmt, Ty, VarId};

impl Lower<'_> {
    /// `let pattern = value;`
    pub(super) fn bind_let(
        &mut self,
        pattern: &Pat,
        value: Value,
        lenders: Vec<Rc<Variable>>,
    ) -> Result<()> {
        let value = if value.code.is_empty() {
            Value::unit()
        } else {
            value
        };
        let (pattern, annotation) = match pattern {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            other => (other, None),
        };
        if let (Pat::Tuple(tuple), Some(fields), None) = (pattern, &value.fields, annotation)
            && tuple.elems.len() == fields.len()
            && !tuple.elems.iter().any(|part| matches!(part, Pat::Rest(_)))
        {
            return tuple
                .elems
                .iter()
                .zip(fields.clone())
                .try_for_each(|(part, field)| self.bind_let(part, field, lenders.clone()));
        }
        let value = self.with_own_fields(value);
        let written = annotation.map_or(Ty::Unknown, |ty| self.ty(ty));
        if let Pat::Ident(
            binder @ PatIdent {
                by_ref: None,
                subpat: None,
                ..
            },
        ) = pattern
            && let Some(var) = value
                .var
                .filter(|_| value.fresh && (annotation.is_none() || written.references() == 0))
            && self.is_unmentioned_since_defined(var)
        {
            self.adopt(binder, var, value, annotation, lenders);
            return Ok(());
        }
        let value = Value {
            ty: written.refined(&value.ty),
            ..value
        };
        let matched = self.match_pattern(pattern, &value, false)?;
        let (code, source, annotation) = (&matched.code, &value.code, annotation.iter());
        let source = if annotation.len() == 0
            && value.var.is_some()
            && matches!(value.ty, Ty::Exclusive(_))
            && matches!(pattern, Pat::Ident(_))
        {
            quote!(&mut *#source)
        } else {
            source.clone()
        };
        self.emit_plain(quote!(let #code #(: #annotation)* = #source;));
        self.bind_matched(matched, &lenders);
        Ok(())
    }

    /// Whether a temporary can still be renamed: no plain code has been written with its name.
    pub(super) fn is_unmentioned_since_defined(&self, var: VarId) -> bool {
        let gives_it_a_shadow = |stmt: &Stmt| match stmt {
            Stmt::Declare(own, _) | Stmt::Link(own, _) => *own == var,
            Stmt::Flow(flow) => flow.to.root == var,
            _ => false,
        };
        self.stmts
            .iter()
            .rfind(|stmt| !gives_it_a_shadow(stmt))
            .is_some_and(|stmt| match stmt {
                Stmt::Plain(plain) => plain.result == Some(var),
                other => other.defines() == [var],
            })
    }

    /// Renames a temporary that `is_unmentioned_since_defined`.
    pub(super) fn rename(&mut self, var: VarId, name: Ident) {
        for stmt in self
            .stmts
            .iter_mut()
            .rev()
            .take_while(|stmt| stmt.defines().is_empty())
        {
            if let Stmt::Declare(_, Some(ShadowType::OfValue(value)))
            | Stmt::Link(_, ShadowType::OfValue(value)) = stmt
            {
                *value = quote!(#name);
            }
        }
        self.vars[var].name = name;
    }

    /// Gives a temporary the user's name, which spares a copy.
    pub(super) fn adopt(
        &mut self,
        binder: &PatIdent,
        var: VarId,
        value: Value,
        annotation: Option<&Type>,
        lenders: Vec<Rc<Variable>>,
    ) {
        let written = annotation.map_or(Ty::Unknown, |ty| self.ty(ty));
        let name = self.names.variable(&binder.ident);
        self.rename(var, name);
        let info = &mut self.vars[var];
        (info.mutable, info.annotation) = (binder.mutability.is_some(), annotation.cloned());
        info.ty = written.refined(&value.ty);
        let starts_constant = !value.is_active() && self.is_varied(binder, var);
        if starts_constant {
            self.give_shadow(var, &value);
        }
        let own = self.variable_value(var, value.is_active() || starts_constant);
        let own = self.with_pointers(&binder.ident, var, own, &lenders);
        self.declare(&binder.ident, var, own, lenders, starts_constant);
    }

    pub(super) fn is_varied(&self, binder: &PatIdent, var: VarId) -> bool {
        let ty = &self.vars[var].ty;
        self.varied.contains(&Site::of(&binder.ident)) && !ty.has_exclusive() && !ty.is_inert()
    }

    pub(super) fn declare(
        &mut self,
        name: &Ident,
        var: VarId,
        value: Value,
        lenders: Vec<Rc<Variable>>,
        starts_constant: bool,
    ) {
        self.vars[var].is_named = true;
        self.vars[var].label =
            (cfg!(feature = "inspect") && self.names.is_the_users(name)).then(|| name.clone());
        if let super::Shadow::At(place) = &value.shadow
            && place.root != var
        {
            self.vars[var].alias = Some(place.clone());
        }
        let ty = &self.vars[var].ty;
        if *ty == Ty::Unknown && !value.is_active() {
            self.may_be_guard = Some(var);
        }
        let lenders = if ty.has_unknown() || ty.has_exclusive() {
            lenders
        } else {
            Vec::new()
        };
        let value = Value {
            writable: value.writable || !lenders.is_empty(),
            ..value
        };
        self.untouched.extend(starts_constant.then_some(var));
        let variable = Rc::new(Variable {
            lenders,
            starts_constant,
            ..Variable::new(var, value, name)
        });
        if self.vars[var].mutable && self.vars[var].ty.has_exclusive() {
            self.borrowers.push(variable.clone());
        }
        self.scope.bind(name, Binding::Variable(variable));
    }

    /// Brings the names into scope without derivatives, as a guard sees them.
    pub(super) fn bind_for_guard(&mut self, matched: &Matched) {
        for (binder, var, _) in &matched.names {
            self.declare(
                &binder.ident,
                *var,
                self.variable_value(*var, false),
                Vec::new(),
                false,
            );
        }
    }

    /// Brings the names into scope, each with the shadow that it shares or a copy of its own.
    pub(super) fn bind_matched(&mut self, matched: Matched, lenders: &[Rc<Variable>]) {
        // Were one of these a variable, it could not be imported.
        let constants = &matched.constants;
        let binds = matched.names.iter().map(|(_, var, _)| *var).collect();
        self.stmts.push(Stmt::Plain(Plain {
            code: quote!(#({ use #constants as _; })*),
            binds,
            ..Plain::default()
        }));
        for (binder, var, part) in matched.names {
            let is_mutable = self.vars[var].mutable;
            if !is_mutable {
                self.vars[var].formula = part
                    .var
                    .filter(|&source| !self.vars[source].mutable && part.ty == Ty::Int)
                    .map(Int::Var);
                self.vars[var].origin = part
                    .origin
                    .clone()
                    .filter(|_| matches!(part.ty, Ty::Float(_)));
            }
            let starts_constant = !part.is_active() && self.is_varied(&binder, var);
            let shares =
                can_alias(&part) && (!is_mutable || part.ty.has_exclusive()) && !starts_constant;
            if part.ty.has_exclusive()
                && !self
                    .targets
                    .iter()
                    .any(|target| target.kind == super::TargetKind::Loop)
            {
                part.shadow
                    .places()
                    .iter()
                    .for_each(|place| self.vars[place.root].lent = true);
            }
            if !matches!(part.ty, Ty::Exclusive(_) | Ty::Float(_) | Ty::Int) {
                self.viewed
                    .extend(part.shadow.places().iter().map(|place| place.root));
            }
            let own = self.variable_value(var, part.is_active() || starts_constant);
            let origin = part.origin.clone().filter(|_| !is_mutable);
            let value = if shares && part.is_active() {
                Value {
                    shadow: part.shadow,
                    hold: part.hold,
                    origin,
                    ..own
                }
            } else {
                if own.is_active() {
                    self.give_shadow(var, &part);
                }
                Value { origin, ..own }
            };
            let value = self.with_pointers(&binder.ident, var, value, lenders);
            self.declare(&binder.ident, var, value, lenders.to_vec(), starts_constant);
        }
    }
}
