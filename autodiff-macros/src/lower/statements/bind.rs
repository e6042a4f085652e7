//! Declaring variables: each shares the shadow of its value, or takes a copy.

use std::rc::Rc;

use quote::quote;
use syn::{Ident, Pat, PatIdent, Result, Type};

use super::pattern::Matched;
use crate::ir::{Int, Plain, Stmt, Ty, VarId};
use crate::lower::builder::copies::has_opaque_constant;
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Site, Variable};
use crate::lower::model::value::{Shadow, Value, can_alias};
use crate::lower::state::findings::Finding;
use crate::lower::state::joins::TargetKind;
use crate::lower::state::marks::Mark;
use crate::lower::syntax::patterns;

impl Lower<'_> {
    /// `let pattern = value;`, where the value is moved or copied, as an argument is.
    pub fn bind_let(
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
        if let (Pat::Tuple(tuple), Some(fields)) = (pattern, &value.fields)
            && tuple.elems.len() == fields.len()
            && !tuple.elems.iter().any(|part| matches!(part, Pat::Rest(_)))
        {
            return tuple
                .elems
                .iter()
                .zip(fields.clone())
                .try_for_each(|(part, field)| self.bind_let(part, field, lenders.clone()));
        }
        let value = match patterns::borrows_mutably(pattern) {
            true => self.ir.moved(value),
            false => self.ir.with_own_fields(value),
        };
        self.bind_in_place(pattern, value, lenders)
    }

    /// `let pattern = place;`, where a `ref mut` borrows from the place itself.
    pub fn bind_in_place(
        &mut self,
        pattern: &Pat,
        value: Value,
        lenders: Vec<Rc<Variable>>,
    ) -> Result<()> {
        let (pattern, annotation) = match pattern {
            Pat::Type(typed) => (&*typed.pat, Some(&*typed.ty)),
            other => (other, None),
        };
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
            && self.ir.is_unmentioned_since_defined(var)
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
        self.ir
            .emit_plain(quote!(let #code #(: #annotation)* = #source;));
        self.bind_matched(matched, &lenders);
        Ok(())
    }

    /// Gives a temporary the user's name, which spares a copy.
    pub fn adopt(
        &mut self,
        binder: &PatIdent,
        var: VarId,
        value: Value,
        annotation: Option<&Type>,
        lenders: Vec<Rc<Variable>>,
    ) {
        let written = annotation.map_or(Ty::Unknown, |ty| self.ty(ty));
        let name = self.ir.names.variable(&binder.ident);
        self.ir.rename(var, name);
        let info = &mut self.ir.vars[var];
        (info.mutable, info.annotation) = (binder.mutability.is_some(), annotation.cloned());
        info.ty = written.refined(&value.ty);
        let starts_constant = !value.is_active() && self.is_varied(binder, var);
        if starts_constant {
            self.ir.give_shadow(var, &value);
        }
        let own = self
            .ir
            .variable_value(var, value.is_active() || starts_constant);
        let own = self.with_pointers(&binder.ident, var, own, &lenders);
        self.declare(&binder.ident, var, own, lenders, starts_constant);
    }

    pub fn is_varied(&self, binder: &PatIdent, var: VarId) -> bool {
        let ty = &self.ir.vars[var].ty;
        self.findings.has(Finding::Varied, &Site::of(&binder.ident))
            && !ty.has_exclusive()
            && !ty.is_inert()
    }

    pub fn declare(
        &mut self,
        name: &Ident,
        var: VarId,
        value: Value,
        lenders: Vec<Rc<Variable>>,
        starts_constant: bool,
    ) {
        self.ir.vars[var].is_named = true;
        self.ir.vars[var].label =
            (cfg!(feature = "inspect") && self.ir.names.is_the_users(name)).then(|| name.clone());
        if let Shadow::At(place) = &value.shadow
            && place.root != var
        {
            self.ir.vars[var].alias = Some(place.clone());
        }
        let ty = &self.ir.vars[var].ty;
        if *ty == Ty::Unknown && !value.is_active() {
            self.marks[Mark::MayBeGuard].push(var);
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
        self.marks[Mark::Untouched].extend(starts_constant.then_some(var));
        let variable = Rc::new(Variable {
            lenders,
            starts_constant,
            ..Variable::new(var, value, name)
        });
        if self.ir.vars[var].mutable && self.ir.vars[var].ty.has_exclusive() {
            self.marks.borrowers.push(variable.clone());
        }
        self.scope.bind(name, Binding::Variable(variable));
    }

    /// Brings the names into scope without derivatives, as a guard sees them.
    pub fn bind_for_guard(&mut self, matched: &Matched) {
        for (binder, var, _) in &matched.names {
            self.declare(
                &binder.ident,
                *var,
                self.ir.variable_value(*var, false),
                Vec::new(),
                false,
            );
        }
    }

    /// Brings the names into scope, each with the shadow that it shares or a copy of its own.
    pub fn bind_matched(&mut self, matched: Matched, lenders: &[Rc<Variable>]) {
        // Were one of these a variable, it could not be imported.
        let constants = &matched.constants;
        let binds = matched.names.iter().map(|(_, var, _)| *var).collect();
        self.ir.stmts.push(Stmt::Plain(Plain {
            code: quote!(#({ use #constants as __constant; })*),
            binds,
            ..Plain::default()
        }));
        for (binder, var, part) in matched.names {
            let is_mutable = self.ir.vars[var].mutable;
            if !is_mutable {
                self.ir.vars[var].formula = part
                    .var
                    .filter(|&source| !self.ir.vars[source].mutable && part.ty == Ty::Int)
                    .map(Int::Var);
                self.ir.vars[var].origin = part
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
                    .any(|target| target.kind == TargetKind::Loop)
            {
                part.shadow
                    .places()
                    .iter()
                    .for_each(|place| self.ir.vars[place.root].lent = true);
            }
            if !matches!(part.ty, Ty::Exclusive(_) | Ty::Float(_) | Ty::Int) {
                self.marks[Mark::Viewed]
                    .extend(part.shadow.places().iter().map(|place| place.root));
            }
            let own = self
                .ir
                .variable_value(var, part.is_active() || starts_constant);
            let origin = part.origin.clone().filter(|_| !is_mutable);
            let value = if shares && part.is_active() {
                Value {
                    shadow: part.shadow,
                    hold: part.hold,
                    origin,
                    ..own
                }
            } else if !is_mutable && has_opaque_constant(&part) {
                self.ir.with_copied_fields(own, &part)
            } else {
                if own.is_active() {
                    self.ir.give_shadow(var, &part);
                }
                Value { origin, ..own }
            };
            let value = self.with_pointers(&binder.ident, var, value, lenders);
            self.declare(&binder.ident, var, value, lenders.to_vec(), starts_constant);
        }
    }
}
