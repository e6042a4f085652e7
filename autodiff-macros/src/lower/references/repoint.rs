//! A variable whose `&mut`s may be pointed elsewhere. Each has a pointer for a shadow, which
//! `analyse::pointers` follows.

use std::rc::Rc;

use quote::{ToTokens, quote, quote_spanned};
use syn::{Error, Expr, Ident, Result, spanned::Spanned};

use crate::ir::{Place, Pointer, Step, Stmt, Ty, VarId};
use crate::lower::builder::pointers::lends_references;
use crate::lower::context::Lower;
use crate::lower::model::scope::{Site, Variable};
use crate::lower::model::value::{Goal, Shadow, Value, value_type};
use crate::lower::state::findings::Finding;
use crate::lower::syntax::forms::field_path;
use crate::lower::syntax::refusal::refuse;
use crate::lower::syntax::uses::Uses;
use crate::words::identifiers;

/// The path to each `&mut` in a type, unless it has floats of its own or lends a `&mut`.
fn references_in(ty: &Ty) -> Option<Vec<Vec<Step>>> {
    let inside = |step: Step, ty: &Ty| {
        let prefixed = |path: Vec<Step>| [vec![step.clone()], path].concat();
        Some(
            references_in(ty)?
                .into_iter()
                .map(prefixed)
                .collect::<Vec<_>>(),
        )
    };
    match ty {
        _ if ty.is_inert() => Some(Vec::new()),
        Ty::Exclusive(_) if !lends_references(ty) => Some(vec![Vec::new()]),
        Ty::Optional(held) => inside(Step::PAYLOAD, held),
        Ty::Tuple(fields) => {
            let fields = fields.iter().enumerate();
            let paths = fields.map(|(position, field)| inside(Step::position(position), field));
            Some(paths.collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

fn at(shadow: &Shadow, path: &[Step]) -> Shadow {
    path.iter().fold(shadow.clone(), Shadow::then)
}

/// Whether it is a choice among places, or, if it `has_stand_in`, among constants and such choices too.
fn chooses_places(shadow: &Shadow, has_stand_in: bool) -> bool {
    let is_place = |choice: &Shadow| match choice {
        Shadow::At(_) => true,
        Shadow::None => has_stand_in,
        _ => has_stand_in && chooses_places(choice, true),
    };
    matches!(shadow, Shadow::Choice(_, choices) if choices.iter().all(is_place))
}

impl Lower<'_> {
    /// What a new variable stands for, given the `value` that it starts with.
    pub fn with_pointers(
        &mut self,
        name: &Ident,
        var: VarId,
        mut value: Value,
        lenders: &[Rc<Variable>],
    ) -> Value {
        let ty = self.ir.vars[var].ty.clone();
        let lends = lends_references(&ty);
        value.shadow = value
            .shadow
            .with_roots(&mut |root| match self.ir.vars[root].pointer {
                Some(Pointer::ReadFrom(variable)) if lends => variable,
                Some(Pointer::ReadFrom(_)) => {
                    self.ir.pointer_like(root, Pointer::Fixed, name.span())
                }
                _ => root,
            });
        let is_repointed =
            self.ir.vars[var].mutable && self.findings.has(Finding::Repointed, &Site::of(name));
        let Some(paths) = references_in(&ty).filter(|_| is_repointed) else {
            return value;
        };
        self.will_point_into(lenders.to_vec(), name);
        let mut shadow = Shadow::None;
        for path in paths {
            let ty = Place {
                root: var,
                path: path.clone(),
            }
            .ty(&self.ir.vars);
            let pointer = self.ir.pointer(ty, Pointer::Variable, name.span());
            self.point(pointer, &path, &value, name);
            shadow.insert(&path, Shadow::At(pointer.into()));
        }
        Value { shadow, ..value }
    }

    /// A `&mut` that a branch chose, in a form that a call is lent without a copy.
    /// `is_exposed` tells that the call could write a differentiated value through it.
    pub fn through_pointer(&mut self, value: Value, is_exposed: bool) -> Value {
        let needs_stand_in =
            is_exposed && self.joins.vary_choices(&value.shadow, &mut self.findings);
        if self.goal == Goal::Place
            || value.ty.is_float()
            || value.shadow.places().len() > 4
            || !chooses_places(&value.shadow, needs_stand_in)
        {
            return value;
        }
        let (span, ty) = (value.span(), value.ty.peeled());
        let constant = self.ir.temporary("constant", ty.clone(), span);
        self.ir.vars[constant].is_stand_in = needs_stand_in;
        self.ir
            .stmts
            .push(Stmt::Declare(constant, Some(value_type(&value))));
        let pointer = self.ir.pointer(ty.clone(), Pointer::Fixed, span);
        self.ir
            .point_at(pointer, &value.shadow, Some(constant), span);
        Value {
            shadow: Shadow::At(pointer.into()),
            ..value
        }
    }

    /// What constant code is lent in place of a `&mut &mut T`, with which it could repoint unseen.
    pub fn beyond_repointing(&self, value: Value, written: &Expr) -> Result<Value> {
        match value.ty.target() {
            _ if !value.is_active() || !lends_references(&value.ty) => Ok(value),
            inner @ Ty::Exclusive(_) => {
                let code = &value.code;
                let code = quote_spanned!(written.span()=> &mut **#code);
                self.beyond_repointing(value.seen_as(code, inner), written)
            }
            _ => Err(refuse(
                written,
                "through a `&mut` that plain code may point elsewhere",
                "lend what it points to",
            )),
        }
    }

    /// Borrows through a `&mut` now, if one of the `later` expressions may point it elsewhere.
    pub fn before_repointing(&mut self, value: Value, later: &[&Expr]) -> Value {
        let is_pointer = |place: &&Place| self.ir.vars[place.root].pointer.is_some();
        if !matches!(value.ty, Ty::Exclusive(_)) || !value.shadow.places().iter().any(is_pointer) {
            return value;
        }
        let names = identifiers(value.code.clone());
        let mut written = later.iter().flat_map(|expr| Uses::of(expr).written);
        if !written.any(|name| {
            self.scope
                .variable(&name)
                .is_some_and(|variable| names.contains(&self.ir.vars[variable.var].name))
        }) {
            return value;
        }
        let code = &value.code;
        let now = self.ir.evaluate(quote!(&mut *#code), value.ty.clone());
        Value {
            code: now.code,
            var: now.var,
            ..value
        }
    }

    /// Refuses to let the arguments or the index that go with a `&mut` point it elsewhere.
    pub fn check_not_repointed(&mut self, value: &Value, later: &[&Expr]) {
        if self.marks.borrowers.is_empty() {
            return;
        }
        let names = identifiers(value.code.clone());
        let is_pointer = |place: &&Place| self.ir.vars[place.root].pointer.is_some();
        let has_pointer = value.shadow.places().iter().any(is_pointer);
        let is_its_reference = |place: &Expr| {
            let variable = field_path(place).and_then(|(name, _)| self.scope.variable(name));
            matches!(self.infer(place), Ty::Exclusive(_) | Ty::Tuple(_))
                && self.infer(place).has_exclusive()
                && variable.is_some_and(|it| names.contains(&self.ir.vars[it.var].name))
        };
        let mut changed = later.iter().map(|expr| Uses::of(expr)).flat_map(|uses| {
            let lent = uses.borrowed_mutably.into_iter().filter(|_| has_pointer);
            uses.assigned.into_iter().chain(lent)
        });
        if let Some(place) = changed.find(is_its_reference) {
            self.findings.refuse(refuse(
                place,
                "through a `&mut` that its own index or argument points elsewhere",
                "make the change in a statement of its own",
            ));
        }
    }

    /// Gives the `&mut`s in `place` the targets of those in `value`.
    pub fn repoint(&mut self, place: &Value, value: &Value) {
        if !place.is_active() && !value.is_active() {
            return;
        }
        let (names, shadows) = (identifiers(place.code.clone()), place.shadow.places());
        let is_involved = |variable: &&Rc<Variable>| {
            let own = variable.value.shadow.places();
            names.contains(&self.ir.vars[variable.var].name)
                || own.iter().any(|own| shadows.contains(own))
        };
        for variable in self.marks.borrowers.iter().filter(is_involved) {
            self.findings.note(Finding::Repointed, &variable.site);
        }
        let pointer = |path: Vec<Step>| match at(&place.shadow, &path) {
            Shadow::At(now) if now.path.is_empty() => match self.ir.vars[now.root].pointer? {
                Pointer::ReadFrom(variable) => Some((variable, path)),
                _ => None,
            },
            _ => None,
        };
        let pointers = references_in(&place.ty)
            .filter(|_| self.goal != Goal::Place)
            .and_then(|paths| paths.into_iter().map(pointer).collect::<Option<Vec<_>>>());
        let Some(pointers) = pointers else {
            self.findings.refuse(refuse(
                &place.code,
                "through a `&mut` that is pointed elsewhere here",
                "keep it in a `let mut` of this function or closure, or keep an index",
            ));
            return;
        };
        for (pointer, path) in pointers {
            self.point(pointer, &path, value, &value.code);
        }
    }

    /// Points at what the `&mut` at `path` in `value` does. `written` is where an error goes.
    fn point(&mut self, pointer: VarId, path: &[Step], value: &Value, written: impl ToTokens) {
        let target = at(&value.shadow, path);
        if matches!(target, Shadow::None) && value.ty.has_exclusive() {
            self.refuse_constant_target(written);
        }
        if !path.contains(&Step::PAYLOAD) {
            self.will_write_through(&target);
        }
        self.ir.point_at(pointer, &target, None, value.span());
    }

    /// Has the next pass give shadows to all that a pointer may come to point into.
    pub fn will_point_into(&mut self, lenders: Vec<Rc<Variable>>, written: impl ToTokens) {
        if self.findings.vary_all(lenders).is_some() {
            self.refuse_constant_target(written);
        }
    }

    fn refuse_constant_target(&mut self, written: impl ToTokens) {
        let message = "#[differentiate] would lose the derivative of what is written through this `&mut`: \
            point it only at local variables and at parameters in `wrt(..)`";
        self.findings.refuse(Error::new_spanned(written, message));
    }
}
