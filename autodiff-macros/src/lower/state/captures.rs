//! What closures without `move` use of variables that can change, and what happens to those before a call.

use std::rc::{Rc, Weak};

use quote::quote_spanned;
use syn::{Expr, Ident, Member};

use super::findings::{Finding, Findings};
use crate::ir::{Ty, VarId, Vars};
use crate::lower::builder::code::Builder;
use crate::lower::model::scope::{Binding, Closure, Scope, Site};
use crate::lower::syntax::forms::{field_path, root, variable_name};
use crate::lower::syntax::reaching;
use crate::lower::syntax::refusal::refuse;
use crate::lower::syntax::uses::Uses;

/// A variable that can change, which a closure without `move` mentions.
#[derive(Clone)]
pub struct Borrowed {
    closure: Weak<Closure>,
    var: VarId,
    site: Site,
    is_written: bool,
    /// Whether the closure neither writes it nor hands it to a callee.
    only_reads: bool,
    /// An iterator calls it again in its next turn, with no call in the text to show that.
    was_called: bool,
    /// The fields that lead to each place that the closure mentions.
    paths: Vec<Vec<Member>>,
    /// A borrow of those places. Each call uses it, so that rustc refuses a change before one.
    watch: Option<VarId>,
}

impl Borrowed {
    fn is_by(&self, closure: &Closure) -> bool {
        std::ptr::eq(self.closure.as_ptr(), closure)
    }

    fn is_copyable(&self, vars: &Vars) -> bool {
        !self.is_written && matches!(vars[self.var].ty, Ty::Shared(_))
    }

    fn is_named(&self, scope: &Scope, name: &Ident) -> bool {
        scope.variable(name).is_some_and(|it| it.var == self.var)
    }

    /// Whether the closure mentions `place` or a part of it.
    fn mentions(&self, scope: &Scope, place: &Expr) -> bool {
        field_path(place).is_some_and(|(name, fields)| {
            self.is_named(scope, name) && self.paths.iter().any(|it| it.starts_with(&fields))
        })
    }

    /// What may reach a place without an assignment or a call to show it: a macro, a pattern,
    /// another name for a `&mut`, or a method that only seems to read.
    fn hidden_change(
        &self,
        uses: &Uses,
        may_hold_reference: bool,
        scope: &Scope,
        vars: &Vars,
    ) -> Option<Change> {
        let variable = &vars[self.var];
        let is_it = |name: &Ident| self.is_named(scope, name);
        let is_in_macro = uses.macro_names.iter().any(is_it)
            || scope
                .resolve(&uses.names)
                .iter()
                .any(|it| is_macro_of(it, self.var));
        if self.is_copyable(vars) {
            return (is_in_macro && variable.mutable).then_some(Change::Whole);
        }
        let lends_reference =
            matches!(&variable.ty, Ty::Exclusive(to) if matches!(**to, Ty::Shared(_)));
        let is_around = |(position, (name, fields)): (usize, &(Ident, Vec<Member>))| {
            let taken = uses.taken_apart.iter().find(|(at, _)| *at == position);
            let is_inside = |path: &Vec<Member>| {
                path.starts_with(fields)
                    && match path.get(fields.len()) {
                        Some(next) => taken.is_none_or(|(_, bound)| bound.contains(next)),
                        None => lends_reference,
                    }
            };
            is_it(name) && self.paths.iter().any(is_inside)
        };
        let is_lent_whole =
            self.only_reads && self.paths.iter().all(Vec::is_empty) && uses.lent.iter().any(is_it);
        (may_hold_reference
            && !self.is_written
            && (is_in_macro || is_lent_whole || uses.places.iter().enumerate().any(is_around)))
        .then_some(Change::Possible)
    }
}

/// What happened to a place that a closure mentions, by what a later call of the closure needs.
#[derive(Clone)]
pub enum Change {
    /// The variable was replaced, so the closure needs its own copy.
    Whole,
    /// No copy of the variable would do.
    Refused(Box<Expr>),
    /// It went to a callee, and only rustc knows whether as a `&mut`.
    Possible,
}

pub type Changes = Vec<(Borrowed, Change)>;

#[derive(Default)]
pub struct Captures {
    borrowed: Vec<Borrowed>,
    /// Those with a place that may have been assigned on the way to the current statement.
    replaced: Changes,
}

fn is_macro_of(binding: &Binding, var: VarId) -> bool {
    let is_it =
        |it: &Binding| matches!(it, Binding::Variable(it) if it.var == var) || is_macro_of(it, var);
    matches!(binding, Binding::Macro(mentions) if mentions.iter().any(is_it))
}

impl Captures {
    /// `closure`, whose body has these `uses`, mentions `var` as `name`.
    pub fn add(
        &mut self,
        closure: &Rc<Closure>,
        var: VarId,
        name: &Ident,
        uses: &Uses,
        watch: Option<VarId>,
    ) {
        let is_written = uses.written.contains(name);
        self.borrowed.push(Borrowed {
            closure: Rc::downgrade(closure),
            var,
            site: Site::of(name),
            is_written,
            only_reads: !is_written && !uses.handed.iter().any(|place| root(place) == Some(name)),
            was_called: false,
            paths: uses.paths_from(name).cloned().collect(),
            watch,
        });
    }

    /// Forgets the closures that have gone out of scope.
    pub fn has_live_closures(&mut self) -> bool {
        self.borrowed.retain(|it| it.closure.strong_count() > 0);
        !self.borrowed.is_empty()
    }

    pub fn record(&mut self, changes: Changes) {
        self.replaced.extend(changes);
    }

    pub fn moment(&self) -> usize {
        self.replaced.len()
    }

    pub fn forget_since(&mut self, moment: usize) {
        self.replaced.truncate(moment);
    }

    /// Returns what [`Self::resume_watches`] needs.
    pub fn suspend_watches(&mut self) -> Vec<Borrowed> {
        let watched = self.borrowed.clone();
        self.borrowed.iter_mut().for_each(|it| it.watch = None);
        watched
    }

    pub fn resume_watches(&mut self, watched: Vec<Borrowed>) {
        self.borrowed = watched;
    }

    /// Records what may happen before a call inside `stmt`, which has these `uses`.
    pub fn begin_statement(
        &mut self,
        stmt: &syn::Stmt,
        uses: &Uses,
        scope: &Scope,
        vars: &Vars,
        findings: &mut Findings,
    ) {
        self.keep_shared(uses, scope, vars, findings);
        if let Some(turn) = reaching::to_next_turn(stmt) {
            self.record(self.changes(&turn, scope, vars));
        }
        self.record(self.unordered_changes(uses, scope));
    }

    /// What holds after `stmt`.
    pub fn changes_to_end(
        &self,
        stmt: &syn::Stmt,
        scope: &Scope,
        vars: &Vars,
        findings: &mut Findings,
    ) -> Changes {
        let changes = self.changes(&reaching::to_end(stmt), scope, vars);
        for (borrowed, _) in changes
            .iter()
            .filter(|(it, _)| it.was_called && it.only_reads)
        {
            let finding = match borrowed.is_copyable(vars) {
                true => Finding::Kept,
                false => Finding::Watched,
            };
            findings.note(finding, &borrowed.site);
        }
        changes
    }

    pub fn note_call(&mut self, closure: &Closure, ir: &mut Builder, findings: &mut Findings) {
        if self.borrowed.is_empty() {
            return;
        }
        self.borrowed
            .iter_mut()
            .for_each(|it| it.was_called |= it.is_by(closure));
        let uses = Uses::of(&closure.expr);
        self.keep_shared(&uses, &closure.scope, &ir.vars, findings);
        let mut changes = self.changes(&uses, &closure.scope, &ir.vars);
        // An earlier call may have made them, before this one calls another closure.
        changes.retain(|(borrowed, _)| {
            uses.names.iter().any(|name| {
                matches!(closure.scope.get(name), Some(Binding::Closure(it)) if borrowed.is_by(it))
            })
        });
        self.replaced.extend(changes);
        self.answer(closure, ir, findings);
    }

    /// A shared reference can always be copied, so it is without waiting for a call.
    fn keep_shared(&self, uses: &Uses, scope: &Scope, vars: &Vars, findings: &mut Findings) {
        for borrowed in &self.borrowed {
            if borrowed.is_copyable(vars)
                && uses.written.iter().any(|it| borrowed.is_named(scope, it))
            {
                findings.note(Finding::Kept, &borrowed.site);
            }
        }
    }

    /// Rust allows a call after one of these only if the closure does not borrow the place itself.
    fn changes(&self, uses: &Uses, scope: &Scope, vars: &Vars) -> Changes {
        let mut changes = Vec::new();
        for borrowed in &self.borrowed {
            let is_mentioned = |place: &&Expr| borrowed.mentions(scope, place);
            let has_fields = borrowed.paths.iter().any(|path| !path.is_empty());
            let change = |place: &Expr, can_copy: bool| {
                if can_copy && !borrowed.is_written && variable_name(place).is_some() {
                    Change::Whole
                } else {
                    Change::Refused(place.clone().into())
                }
            };
            let is_mutable = vars[borrowed.var].mutable;
            let can_lend = borrowed.is_copyable(vars) || is_mutable && !has_fields;
            let assigned = uses.assigned.iter().filter(is_mentioned);
            let lent = uses.borrowed_mutably.iter().filter(is_mentioned);
            let ty = &vars[borrowed.var].ty;
            let may_hold_reference = has_fields
                || ty.is_unknown()
                || matches!(ty, Ty::Exclusive(to) if matches!(**to, Ty::Shared(_)));
            let handed = uses.handed.iter().find(is_mentioned).and_then(|_| {
                if borrowed.is_copyable(vars) {
                    is_mutable.then_some(Change::Whole)
                } else {
                    may_hold_reference.then_some(Change::Possible)
                }
            });
            let found = assigned
                .map(|place| change(place, is_mutable))
                .chain(lent.map(|place| change(place, can_lend)))
                .chain(handed)
                .chain(borrowed.hidden_change(uses, may_hold_reference, scope, vars));
            changes.extend(found.map(|change| (borrowed.clone(), change)));
        }
        changes
    }

    /// What a statement may do before a call inside it, or through a pattern. Only rustc can tell.
    fn unordered_changes(&self, uses: &Uses, scope: &Scope) -> Changes {
        let may_change = |borrowed: &&Borrowed| {
            let is_it = |name: &Ident| borrowed.is_named(scope, name);
            let is_mentioned = |place: &Expr| borrowed.mentions(scope, place);
            borrowed.only_reads
                && borrowed.paths.iter().all(|path| !path.is_empty())
                && (uses.assigned.iter().any(is_mentioned) || uses.lent.iter().any(is_it))
        };
        let changed = self.borrowed.iter().filter(may_change);
        changed
            .map(|borrowed| (borrowed.clone(), Change::Possible))
            .collect()
    }

    /// Acts on the changes that come before a call of `closure`.
    pub fn answer(&self, closure: &Closure, ir: &mut Builder, findings: &mut Findings) {
        let own = self.borrowed.iter().filter(|it| it.is_by(closure));
        for watch in own.filter_map(|it| it.watch) {
            let watch = ir.name(watch);
            ir.emit_plain(quote_spanned!(watch.span()=> __rt::Probe::of(&#watch);));
        }
        for (borrowed, change) in self.replaced.iter().filter(|(it, _)| it.is_by(closure)) {
            match change {
                Change::Whole => findings.note(Finding::Kept, &borrowed.site),
                Change::Possible => findings.note(Finding::Watched, &borrowed.site),
                Change::Refused(place) => {
                    findings.refuse(refuse(
                        place,
                        "through a reference that may be replaced while a closure holds its old value",
                        "give the reference a name of its own with `let`, and use that in the closure",
                    ));
                }
            }
        }
    }
}
