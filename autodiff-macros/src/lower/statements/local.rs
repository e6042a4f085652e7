//! `let`, in all its forms.

use quote::quote;
use syn::{Expr, Pat, Result};

use crate::ir::{Arm, Branch, Form, Stmt, Ty};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Site};
use crate::lower::model::value::Value;
use crate::lower::state::findings::Finding;
use crate::lower::syntax::forms::{bare, variable_name};
use crate::lower::syntax::patterns;
use crate::lower::syntax::uses::Uses;

/// Closures that call each other twice double the code with each one.
const MAX_INLINED: usize = 500;

fn inlined_closures(binding: &Binding) -> usize {
    let Binding::Closure(closure) = binding else {
        return 0;
    };
    let names = Uses::of(&closure.expr).names;
    1 + names
        .iter()
        .filter_map(|name| closure.scope.get(name))
        .map(inlined_closures)
        .sum::<usize>()
}

impl Lower<'_> {
    pub fn local(&mut self, local: &syn::Local) -> Result<()> {
        let Some(init) = &local.init else {
            return self.uninitialised(&local.pat);
        };
        self.note_strings(&local.pat, &init.expr);
        let (plain_pattern, written) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, self.ty(&typed.ty)),
            other @ Pat::Ident(binder)
                if self.findings.has(Finding::Borrow, &Site::of(&binder.ident)) =>
            {
                (other, Ty::Unknown.borrowed(true))
            }
            other => (other, Ty::Unknown),
        };
        if let Pat::Ident(binder) = plain_pattern
            && (self.bind_closure(binder, &init.expr) || self.bind_stream(binder, &init.expr)?)
        {
            if self.scope.get(&binder.ident).map_or(0, inlined_closures) > MAX_INLINED {
                let message = format!(
                    "each call of this closure stands for more than {MAX_INLINED} calls of others, \
                     which #[differentiate] writes out: make them #[differentiate] functions"
                );
                return Err(syn::Error::new(binder.ident.span(), message));
            }
            return Ok(());
        }
        let names = patterns::binders(&local.pat);
        let is_used = !names.is_empty()
            && names
                .iter()
                .all(|binder| !binder.ident.to_string().starts_with('_'));
        let (lenders, formula) = (
            self.lenders_of(&local.pat, &init.expr),
            self.fixed_index(&init.expr),
        );
        let value = self.with_value_used(is_used, |this| match patterns::borrows(&local.pat) {
            true => this.place(&init.expr, false),
            false => this.expecting(&init.expr, &written),
        })?;
        if let Some((_, otherwise)) = &init.diverge {
            let value = self.scrutinee(&init.expr, value, [&local.pat]);
            let matched = self.match_pattern(&local.pat, &value, true)?;
            let block = self.nested(|this| Ok(this.expr(otherwise)?.code))?;
            let (span, pattern, source) = (local.let_token.span, &matched.code, &value.code);
            let arms = vec![Arm {
                flag: self.ir.flag(span),
                pattern: quote!(),
                block,
            }];
            let (result, form) = (
                self.ir.temporary("v", Ty::UNIT, span),
                Form::LetElse(quote!(let #pattern = (#source))),
            );
            self.ir
                .stmts
                .push(Stmt::Branch(Branch { result, form, arms }));
            self.bind_matched(matched, &lenders);
            return Ok(());
        }
        // Each arm is coerced to the written type.
        if let (Pat::Type(typed), Expr::If(_) | Expr::Match(_)) = (&local.pat, bare(&init.expr))
            && let (Ty::Shared(_), Some(var), true) = (&written, value.var, value.fresh)
        {
            self.ir.vars[var].annotation = Some((*typed.ty).clone());
        }
        let value = self.scrutinee(&init.expr, value, [&local.pat]);
        if patterns::borrows_mutably(&local.pat) && value.fields.is_none() {
            self.bind_in_place(&local.pat, value, lenders)?;
        } else {
            self.bind_let(&local.pat, value, lenders)?;
        }
        self.note_plain_closure(plain_pattern, &init.expr);
        if let (Pat::Ident(binder), Expr::Reference(borrow)) = (&local.pat, bare(&init.expr))
            && matches!(bare(&borrow.expr), Expr::Field(field) if variable_name(&field.base).is_some())
            && let Some(variable) = self.scope.variable(&binder.ident)
        {
            self.ir.vars[variable.var].borrows_field = binder.mutability.is_none();
        }
        if let (
            Pat::Ident(
                binder @ syn::PatIdent {
                    mutability: None,
                    by_ref: None,
                    ..
                },
            ),
            Some(formula),
        ) = (plain_pattern, formula)
            && let Some(var) = self
                .scope
                .variable(&binder.ident)
                .map(|variable| variable.var)
        {
            self.ir.vars[var].formula = Some(formula);
        }
        Ok(())
    }

    /// `let x;`
    pub fn uninitialised(&mut self, pattern: &Pat) -> Result<()> {
        let names: Vec<_> = patterns::binders(pattern)
            .into_iter()
            .map(|binder| binder.ident.clone())
            .collect();
        let matched = self.match_pattern(pattern, &Value::default(), false)?;
        let code = &matched.code;
        self.ir.emit_plain(quote!(let #code;));
        self.bind_for_guard(&matched);
        for name in names {
            let Some(var) = self.scope.variable(&name).map(|variable| variable.var) else {
                continue;
            };
            // It has no value to save at its declaration, so each use takes a copy.
            self.ir.vars[var].mutable = true;
            let is_varied = self.findings.has(Finding::Varied, &Site::of(&name));
            if is_varied {
                self.ir.stmts.push(Stmt::Declare(var, None));
            }
            self.declare(
                &name,
                var,
                self.ir.variable_value(var, is_varied),
                Vec::new(),
                false,
            );
        }
        Ok(())
    }
}
