//! When a closure reads its variables. An inlined one would read them at each call, but Rust may
//! have taken their values when it was made: with `move`, by using one up, or by borrowing `*r`,
//! which leaves `r` free to be pointed elsewhere.

use std::rc::{Rc, Weak};

use quote::quote_spanned;
use syn::{Expr, Ident, Member, Pat, PatIdent, Result, parse_quote_spanned};

use super::closure::Closure;
use super::effects::Uses;
use super::scope::{Binding, Scope, Site};
use super::syntax::{field_path, is_compound, root, variable_name};
use super::{Lower, reaching, refuse};
use crate::ir::{Ty, VarId};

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

impl Borrowed {
    fn is_by(&self, closure: &Closure) -> bool {
        std::ptr::eq(self.closure.as_ptr(), closure)
    }
}

fn is_macro_of(binding: &Binding, var: VarId) -> bool {
    let is_it =
        |it: &Binding| matches!(it, Binding::Variable(it) if it.var == var) || is_macro_of(it, var);
    matches!(binding, Binding::Macro(mentions) if mentions.iter().any(is_it))
}

impl Lower<'_> {
    /// The scope of a `move` closure: it has its own copy of each variable that can still change.
    pub(super) fn move_captures(&mut self, closure: &Expr) -> Result<Scope> {
        let names = self.changeable(Uses::of(closure).names);
        self.with_copies(names, |_| true)
    }

    /// A closure without `move`, which has copies only of what is replaced while it lives.
    pub(super) fn borrowing_closure(&mut self, mut closure: Closure) -> Result<Rc<Closure>> {
        let uses = Uses::of(&closure.expr);
        let mut kept = self.changeable(uses.names.clone());
        kept.retain(|name| self.varied.contains(&Site::of(name).as_kept()));
        let mut names = uses.names;
        names.sort();
        names.dedup();
        names.retain(|name| !kept.contains(name));
        closure.scope = self.with_copies(kept, |ty| !matches!(ty, Ty::Shared(_)))?;
        let closure = Rc::new(closure);
        for name in names {
            let variable = self.scope.variable(&name);
            let Some(variable) =
                variable.filter(|it| it.value.writable || self.vars[it.var].mutable)
            else {
                continue;
            };
            let (var, code) = (variable.var, variable.value.code.clone());
            let site = Site::of(&name);
            let places = uses.places.iter().filter(|(root, _)| *root == name);
            let paths: Vec<_> = places.map(|(_, fields)| fields.clone()).collect();
            let watch = self.varied.contains(&site.as_watched()).then(|| {
                let places = paths
                    .iter()
                    .map(|path| quote_spanned!(name.span()=> &(#code)#(.#path)*));
                self.evaluate(quote_spanned!(name.span()=> (#(#places,)*)), Ty::Discrete)
                    .var
            });
            self.borrowed.push(Borrowed {
                closure: Rc::downgrade(&closure),
                var,
                site,
                is_written: uses.written.contains(&name),
                only_reads: !uses.written.contains(&name)
                    && !uses.handed.iter().any(|place| root(place) == Some(&name)),
                was_called: false,
                paths,
                watch: watch.flatten(),
            });
        }
        Ok(closure)
    }

    /// Notes what `stmt` does to the variables of closures in reach, and returns what holds after it.
    pub(super) fn note_statement(&mut self, stmt: &syn::Stmt) -> Vec<(Borrowed, Change)> {
        self.borrowed.retain(|it| it.closure.strong_count() > 0);
        if self.borrowed.is_empty() {
            return Vec::new();
        }
        let uses = Uses::of_block(&syn::parse_quote!({ #stmt }));
        self.keep_shared(&uses);
        if let Some(turn) = reaching::to_next_turn(stmt) {
            self.replaced.extend(self.changes(&turn));
        }
        self.replaced.extend(self.unordered_changes(&uses));
        // A call in code that is copied as it stands is not noted otherwise.
        for binding in self.resolve(&uses.names) {
            if let Binding::Closure(closure) = binding {
                self.answer_changes(&closure);
            }
        }
        self.changes_to_end(stmt)
    }

    fn changes_to_end(&mut self, stmt: &syn::Stmt) -> Vec<(Borrowed, Change)> {
        let changes = self.changes(&reaching::to_end(stmt));
        for (borrowed, _) in changes
            .iter()
            .filter(|(it, _)| it.was_called && it.only_reads)
        {
            self.varied.insert(match self.is_copyable(borrowed) {
                true => borrowed.site.as_kept(),
                false => borrowed.site.as_watched(),
            });
        }
        changes
    }

    /// What holds for the rest of its statement once `expr` has run.
    pub(super) fn changes_by(&mut self, expr: &Expr) -> Vec<(Borrowed, Change)> {
        self.borrowed.retain(|it| it.closure.strong_count() > 0);
        // An operator's operands come here themselves.
        let is_operator = matches!(expr, Expr::Binary(binary) if !is_compound(&binary.op));
        if self.borrowed.is_empty() || is_operator {
            return Vec::new();
        }
        self.changes_to_end(&syn::Stmt::Expr(expr.clone(), None))
    }

    /// Has each closure that `code` calls use its watches, now that the code has run.
    pub(super) fn use_watches(&mut self, code: &Closure) {
        for name in Uses::of(&code.expr).names {
            if let Some(Binding::Closure(closure)) = code.scope.get(&name) {
                self.answer_changes(closure);
            }
        }
    }

    pub(super) fn note_call(&mut self, closure: &Closure) {
        if self.borrowed.is_empty() {
            return;
        }
        self.borrowed
            .iter_mut()
            .for_each(|it| it.was_called |= it.is_by(closure));
        let uses = Uses::of(&closure.expr);
        let mut changes = self.in_scope(closure.scope.clone(), |this| {
            this.keep_shared(&uses);
            this.changes(&uses)
        });
        // An earlier call may have made them, before this one calls another closure.
        changes.retain(|(borrowed, _)| {
            uses.names.iter().any(|name| {
                matches!(closure.scope.get(name), Some(Binding::Closure(it)) if borrowed.is_by(it))
            })
        });
        self.replaced.extend(changes);
        self.answer_changes(closure);
    }

    /// For code that keeps a copy of all that it mentions. The watches are used before and after it.
    pub(super) fn without_watches<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.borrowed.clone();
        self.borrowed.iter_mut().for_each(|it| it.watch = None);
        let lowered = lower(self);
        self.borrowed = outer;
        lowered
    }

    /// A shared reference can always be copied, so it is without waiting for a call.
    fn keep_shared(&mut self, uses: &Uses) {
        for borrowed in &self.borrowed {
            if self.is_copyable(borrowed)
                && uses.written.iter().any(|it| self.is_named(borrowed, it))
            {
                self.varied.insert(borrowed.site.as_kept());
            }
        }
    }

    fn is_copyable(&self, borrowed: &Borrowed) -> bool {
        !borrowed.is_written && matches!(self.vars[borrowed.var].ty, Ty::Shared(_))
    }

    fn is_named(&self, borrowed: &Borrowed, name: &Ident) -> bool {
        self.scope
            .variable(name)
            .is_some_and(|it| it.var == borrowed.var)
    }

    /// Rust allows a call after one of these only if the closure does not borrow the place itself.
    fn changes(&self, uses: &Uses) -> Vec<(Borrowed, Change)> {
        let mut changes = Vec::new();
        for borrowed in &self.borrowed {
            let is_mentioned = |place: &&Expr| {
                field_path(place).is_some_and(|(name, fields)| {
                    self.is_named(borrowed, name)
                        && borrowed.paths.iter().any(|it| it.starts_with(&fields))
                })
            };
            let has_fields = borrowed.paths.iter().any(|path| !path.is_empty());
            let change = |place: &Expr, can_copy: bool| {
                if can_copy && !borrowed.is_written && variable_name(place).is_some() {
                    Change::Whole
                } else {
                    Change::Refused(place.clone().into())
                }
            };
            let is_mutable = self.vars[borrowed.var].mutable;
            let can_lend = self.is_copyable(borrowed) || is_mutable && !has_fields;
            let assigned = uses.assigned.iter().filter(is_mentioned);
            let lent = uses.borrowed_mutably.iter().filter(is_mentioned);
            let ty = &self.vars[borrowed.var].ty;
            let may_hold_reference = has_fields
                || ty.is_unknown()
                || matches!(ty, Ty::Exclusive(to) if matches!(**to, Ty::Shared(_)));
            let handed = uses.handed.iter().find(is_mentioned).and_then(|_| {
                if self.is_copyable(borrowed) {
                    is_mutable.then_some(Change::Whole)
                } else {
                    may_hold_reference.then_some(Change::Possible)
                }
            });
            let found = assigned
                .map(|place| change(place, is_mutable))
                .chain(lent.map(|place| change(place, can_lend)))
                .chain(handed)
                .chain(self.hidden_change(borrowed, uses, may_hold_reference));
            changes.extend(found.map(|change| (borrowed.clone(), change)));
        }
        changes
    }

    /// What may reach a place without an assignment or a call to show it: a macro, a pattern,
    /// another name for a `&mut`, or a method that only seems to read.
    fn hidden_change(
        &self,
        borrowed: &Borrowed,
        uses: &Uses,
        may_hold_reference: bool,
    ) -> Option<Change> {
        let variable = &self.vars[borrowed.var];
        let is_it = |name: &Ident| self.is_named(borrowed, name);
        let is_in_macro = uses.macro_names.iter().any(is_it)
            || self
                .resolve(&uses.names)
                .iter()
                .any(|it| is_macro_of(it, borrowed.var));
        if self.is_copyable(borrowed) {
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
            is_it(name) && borrowed.paths.iter().any(is_inside)
        };
        let is_lent_whole = borrowed.only_reads
            && borrowed.paths.iter().all(Vec::is_empty)
            && uses.lent.iter().any(is_it);
        (may_hold_reference
            && !borrowed.is_written
            && (is_in_macro || is_lent_whole || uses.places.iter().enumerate().any(is_around)))
        .then_some(Change::Possible)
    }

    /// What a statement may do before a call inside it, or through a pattern. Only rustc can tell.
    fn unordered_changes(&self, uses: &Uses) -> Vec<(Borrowed, Change)> {
        let may_change = |borrowed: &&Borrowed| {
            let is_it = |name: &Ident| self.is_named(borrowed, name);
            let is_mentioned = |place: &Expr| {
                field_path(place).is_some_and(|(name, fields)| {
                    is_it(name) && borrowed.paths.iter().any(|it| it.starts_with(&fields))
                })
            };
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
    fn answer_changes(&mut self, closure: &Closure) {
        let own = self.borrowed.iter().filter(|it| it.is_by(closure));
        for watch in own.filter_map(|it| it.watch).collect::<Vec<_>>() {
            let watch = self.name(watch);
            self.emit_plain(quote_spanned!(watch.span()=> __rt::Probe::of(&#watch);));
        }
        for (borrowed, change) in self.replaced.iter().filter(|(it, _)| it.is_by(closure)) {
            match change {
                Change::Whole => _ = self.varied.insert(borrowed.site.as_kept()),
                Change::Possible => _ = self.varied.insert(borrowed.site.as_watched()),
                Change::Refused(place) => {
                    self.lost_write.get_or_insert(refuse(
                        place,
                        "through a reference that may be replaced while a closure holds its old value",
                        "give the reference a name of its own with `let`, and use that in the closure",
                    ));
                }
            }
        }
    }

    fn changeable(&self, mut names: Vec<Ident>) -> Vec<Ident> {
        names.sort();
        names.dedup();
        names.retain(|name| {
            self.scope
                .variable(name)
                .is_some_and(|it| self.vars[it.var].mutable)
        });
        names
    }

    fn with_copies(&mut self, names: Vec<Ident>, is_mutable: fn(&Ty) -> bool) -> Result<Scope> {
        let untouched = self.untouched.clone();
        self.in_scope(self.scope.clone(), |this| {
            for name in names {
                let value = this.expr(&parse_quote_spanned!(name.span()=> #name))?;
                let binder = PatIdent {
                    attrs: Vec::new(),
                    by_ref: None,
                    mutability: is_mutable(&value.ty).then(Default::default),
                    ident: name,
                    subpat: None,
                };
                this.bind_let(&Pat::Ident(binder), value, Vec::new())?;
            }
            // A later call sees what an earlier one wrote, so the copies cannot count as constant anywhere.
            this.untouched.retain(|var| untouched.contains(var));
            Ok(this.scope.clone())
        })
    }
}
