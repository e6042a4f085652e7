//! When a closure reads its variables. An inlined one would read them at each call, but Rust may
//! have taken their values when it was made: with `move`, by using one up, or by borrowing `*r`,
//! which leaves `r` free to be pointed elsewhere.

use std::rc::Rc;

use autodiff_source::visit_mut::{self, VisitMut};
use quote::{format_ident, quote_spanned};
use syn::{Expr, Ident, Member, Pat, PatIdent, Result, parse_quote_spanned};

use crate::ir::Ty;
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Closure, Scope, Site};
use crate::lower::state::captures::Changes;
use crate::lower::state::findings::Finding;
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::{is_compound, variable_name};
use crate::lower::syntax::uses::Uses;
use crate::neighbours;

/// Replaces each field of `wholes` by a new name.
struct Fields {
    wholes: Vec<Ident>,
    taken: Vec<(Ident, Expr)>,
}

impl VisitMut for Fields {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match &*expr {
            Expr::Field(field)
                if let Some(whole) =
                    variable_name(&field.base).filter(|it| self.wholes.contains(it)) =>
            {
                let name =
                    format_ident!("__{}_field{}", whole, self.taken.len(), span = whole.span());
                let field = std::mem::replace(expr, syn::parse_quote!(#name));
                self.taken.push((name, field));
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
    }
}

impl Lower<'_> {
    /// The scope of a `move` closure: it has its own copy of each variable and closure that can still change.
    pub fn move_captures(&mut self, closure: &Expr) -> Result<Scope> {
        let mut names = Uses::of(closure).names;
        let mut scope = self.with_copies(self.changeable(names.clone()), |_| true)?;
        names.sort();
        names.dedup();
        for name in names {
            if let Some(Binding::Closure(inner)) = scope.get(&name).cloned() {
                scope.bind(&name, self.passed_by_value(inner)?.into());
            }
        }
        Ok(scope)
    }

    /// Rust moves only the fields that a closure uses. Where those are floats that it only reads, this
    /// puts variables in their place, and returns a scope that has them.
    pub fn take_float_fields(&mut self, closure: &mut Expr) -> Result<Scope> {
        let uses = Uses::of(closure);
        let is_float = |path: &[Member]| matches!(path, [Member::Named(field)] if neighbours::is_float_field(field));
        let mut wholes = self.changeable(uses.names.clone());
        wholes.retain(|name| {
            let mut places = uses.places.iter().filter(|(root, _)| root == name);
            !uses.has_macro
                && [&uses.written, &uses.lent, &uses.declared]
                    .iter()
                    .all(|names| !names.contains(name))
                && places.all(|(_, path)| is_float(path))
        });
        let mut fields = Fields {
            wholes,
            taken: Vec::new(),
        };
        fields.visit_expr_mut(closure);
        self.in_scope(self.scope.clone(), |this| {
            for (name, field) in fields.taken {
                let value = this.expr(&field)?;
                let value = this.ir.copy(value);
                this.bind_let(
                    &parse_quote_spanned!(name.span()=> #name),
                    value,
                    Vec::new(),
                )?;
            }
            Ok(this.scope.clone())
        })
    }

    /// A closure without `move`, which has copies only of what is replaced while it lives.
    pub fn borrowing_closure(&mut self, mut closure: Closure) -> Result<Rc<Closure>> {
        let uses = Uses::of(&closure.expr);
        let mut kept = self.changeable(uses.names.clone());
        kept.retain(|name| self.findings.has(Finding::Kept, &Site::of(name)));
        let mut names = uses.names.clone();
        names.sort();
        names.dedup();
        names.retain(|name| !kept.contains(name));
        closure.scope = self.with_copies(kept, |ty| !matches!(ty, Ty::Shared(_)))?;
        let closure = Rc::new(closure);
        for name in names {
            let variable = self.scope.variable(&name);
            let Some(variable) =
                variable.filter(|it| it.value.writable || self.ir.vars[it.var].mutable)
            else {
                continue;
            };
            let (var, code) = (variable.var, variable.value.code.clone());
            let site = Site::of(&name);

            let watch = self.findings.has(Finding::Watched, &site).then(|| {
                let places = uses
                    .paths_from(&name)
                    .map(|path| quote_spanned!(name.span()=> &(#code)#(.#path)*));
                self.ir
                    .evaluate(quote_spanned!(name.span()=> (#(#places,)*)), Ty::Discrete)
                    .var
            });
            self.captures
                .add(&closure, var, &name, &uses, watch.flatten());
        }
        Ok(closure)
    }

    /// Notes what `stmt` does to the variables of closures in reach, and returns what holds after it.
    pub fn note_statement(&mut self, stmt: &syn::Stmt) -> Changes {
        if !self.captures.has_live_closures() {
            return Vec::new();
        }
        let uses = Uses::of_block(&syn::parse_quote!({ #stmt }));
        self.captures
            .begin_statement(stmt, &uses, &self.scope, &self.ir.vars, &mut self.findings);
        // A call in code that is copied as it stands is not noted otherwise.
        for binding in self.scope.resolve(&uses.names) {
            if let Binding::Closure(closure) = binding {
                self.captures
                    .answer(&closure, &mut self.ir, &mut self.findings);
            }
        }
        self.captures
            .changes_to_end(stmt, &self.scope, &self.ir.vars, &mut self.findings)
    }

    /// What holds for the rest of its statement once `expr` has run.
    pub fn changes_by(&mut self, expr: &Expr) -> Changes {
        // An operator's operands come here themselves.
        let is_operator = matches!(expr, Expr::Binary(binary) if !is_compound(&binary.op));
        if !self.captures.has_live_closures() || is_operator {
            return Vec::new();
        }
        let stmt = syn::Stmt::Expr(expr.clone(), None);
        self.captures
            .changes_to_end(&stmt, &self.scope, &self.ir.vars, &mut self.findings)
    }

    /// Has each closure that `code` calls use its watches, now that the code has run.
    pub fn use_watches(&mut self, code: &Closure) {
        for name in Uses::of(&code.expr).names {
            if let Some(Binding::Closure(closure)) = code.scope.get(&name) {
                self.captures
                    .answer(closure, &mut self.ir, &mut self.findings);
            }
        }
    }

    /// For code that keeps a copy of all that it mentions. The watches are used before and after it.
    pub fn without_watches<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.captures.suspend_watches();
        let lowered = lower(self);
        self.captures.resume_watches(outer);
        lowered
    }

    fn changeable(&self, mut names: Vec<Ident>) -> Vec<Ident> {
        names.sort();
        names.dedup();
        names.retain(|name| {
            self.scope
                .variable(name)
                .is_some_and(|it| self.ir.vars[it.var].mutable)
        });
        names
    }

    fn with_copies(&mut self, names: Vec<Ident>, is_mutable: fn(&Ty) -> bool) -> Result<Scope> {
        let untouched = self.marks[Mark::Untouched].clone();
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
            this.marks[Mark::Untouched].retain(|var| untouched.contains(var));
            Ok(this.scope.clone())
        })
    }
}
