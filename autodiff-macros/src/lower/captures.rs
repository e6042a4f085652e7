//! When a closure reads its variables. An inlined one would read them at each call, but Rust may
//! have taken their values when it was made: with `move`, by using one up, or by borrowing `*r`,
//! which leaves `r` free to be pointed elsewhere.

use std::rc::{Rc, Weak};

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, Ident, Pat, PatIdent, Result, parse_quote_spanned};

use super::closure::Closure;
use super::effects::Uses;
use super::scope::{Scope, Site};
use super::syntax::{root, variable_name};
use super::{Lower, refuse};
use crate::ir::{Ty, VarId};

/// A `mut` variable that a closure without `move` mentions and does not write.
#[derive(Clone)]
pub struct Borrowed {
    closure: Weak<Closure>,
    var: VarId,
    /// In `varied`, it has the next pass give the closure its own copy.
    kept: Site,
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
        let (kept, borrowed): (Vec<_>, Vec<_>) = self
            .changeable(uses.names)
            .into_iter()
            .filter(|name| !uses.written.contains(name))
            .partition(|name| self.varied.contains(&Site::of(name).as_kept()));
        closure.scope = self.with_copies(kept, |ty| !matches!(ty, Ty::Shared(_)))?;
        let closure = Rc::new(closure);
        for name in borrowed {
            let variable = self.scope.variable(&name);
            self.borrowed.extend(variable.map(|variable| Borrowed {
                closure: Rc::downgrade(&closure),
                var: variable.var,
                kept: Site::of(&name).as_kept(),
            }));
        }
        Ok(closure)
    }

    /// Notes what the code about to be lowered does to the variables of closures in reach. A shared
    /// reference can always be copied. Anything else would be moved, which only a later call of the
    /// closure proves right, so those are returned.
    pub(super) fn note_writes(&mut self, uses: impl FnOnce() -> Uses) -> Vec<(Borrowed, Expr)> {
        self.borrowed.retain(|it| it.closure.strong_count() > 0);
        if self.borrowed.is_empty() {
            return Vec::new();
        }
        let (uses, mut replaced) = (uses(), Vec::new());
        for borrowed in &self.borrowed {
            let is_it = |name| {
                self.scope
                    .variable(name)
                    .is_some_and(|it| it.var == borrowed.var)
            };
            if matches!(self.vars[borrowed.var].ty, Ty::Shared(_)) {
                if uses.written.iter().any(is_it) {
                    self.varied.insert(borrowed.kept.clone());
                }
            } else if let Some(closure) = borrowed.closure.upgrade().filter(|_| !uses.jumps) {
                let places = uses.assigned.iter().filter(|place| {
                    root(place).is_some_and(is_it) && mentions(&closure.expr, place)
                });
                replaced.extend(places.map(|place| (borrowed.clone(), place.clone())));
            }
        }
        replaced
    }

    pub(super) fn note_call(&mut self, closure: &Closure) {
        self.in_scope(closure.scope.clone(), |this| {
            this.note_writes(|| Uses::of(&closure.expr))
        });
        for (borrowed, place) in &self.replaced {
            if !std::ptr::eq(borrowed.closure.as_ptr(), closure) {
                continue;
            }
            if variable_name(place).is_some() {
                self.varied.insert(borrowed.kept.clone());
            } else {
                self.lost_write.get_or_insert(refuse(
                    place,
                    "through a field that is replaced while a closure holds its old value",
                    "give the field a name with `let`, and use that in the closure",
                ));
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

/// Whether `code`, which uses the root of `place`, uses `place` itself.
fn mentions(code: &Expr, place: &Expr) -> bool {
    struct Places(Vec<String>);
    impl Visit<'_> for Places {
        fn visit_expr(&mut self, expr: &Expr) {
            if matches!(expr, Expr::Field(_)) {
                self.0.push(expr.to_token_stream().to_string());
            }
            visit::visit_expr(self, expr);
        }
    }
    let mut fields = Places(Vec::new());
    fields.visit_expr(code);
    variable_name(place).is_some() || fields.0.contains(&place.to_token_stream().to_string())
}
