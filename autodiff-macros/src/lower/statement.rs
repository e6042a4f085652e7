//! The statements of a block.

use std::rc::Rc;

use quote::quote;
use syn::{Expr, Pat, Result, parse_quote_spanned, spanned::Spanned};

use super::effects::Uses;
use super::scope::{Binding, Site, Variable};
use super::syntax::{bare, variable_name};
use super::{Lower, Value, macros, pattern};
use crate::ir::{Arm, Branch, Form, Stmt, Ty};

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
    pub(super) fn statements(&mut self, stmts: &[syn::Stmt], expected: &Ty) -> Result<Value> {
        let is_value_used = self.is_value_used;
        let mut value = Value::unit();
        let replaced_outside = self.replaced.len();
        for (position, stmt) in stmts.iter().enumerate() {
            let is_last = position + 1 == stmts.len();
            let replaced = self.note_statement(stmt);
            let constants = self.still_constant(stmt);
            self.rebind(&constants, |variable| Variable {
                value: variable.value.clone().constant(),
                ..variable.clone()
            });
            self.is_value_used =
                is_value_used && is_last && matches!(stmt, syn::Stmt::Expr(_, None));
            value = match stmt {
                syn::Stmt::Item(item) => self.item(item),
                syn::Stmt::Local(local) => self.local(local).map(|()| Value::unit())?,
                syn::Stmt::Expr(tail, None) if is_last => self.expecting(tail, expected)?,
                syn::Stmt::Expr(expr, _) => self.statement(expr)?,
                syn::Stmt::Macro(call) => {
                    let call_expr = Expr::Macro(syn::ExprMacro {
                        attrs: Vec::new(),
                        mac: call.mac.clone(),
                    });
                    if is_last && call.semi_token.is_none() {
                        self.expecting(&call_expr, expected)?
                    } else {
                        self.statement(&call_expr)?
                    }
                }
            };
            self.rebind(&constants, Variable::clone);
            self.replaced.extend(replaced);
        }
        self.replaced.truncate(replaced_outside);
        self.is_value_used = is_value_used;
        Ok(value)
    }

    /// Runs an expression for its effects. The value is empty: the block may have diverged.
    pub(super) fn statement(&mut self, expr: &Expr) -> Result<Value> {
        if self.is_active(expr) {
            let value = self.expr(expr)?;
            self.discard(&value);
        } else {
            self.plain_statement(expr);
        }
        Ok(Value::default())
    }

    pub(super) fn item(&mut self, item: &syn::Item) -> Value {
        self.inner_items += 1;
        match item {
            syn::Item::Macro(syn::ItemMacro {
                ident: Some(name),
                mac,
                ..
            }) => {
                let mentions =
                    self.resolve(&Uses::of(&parse_quote_spanned!(name.span()=> { #item })).names);
                let body = self.verbatim_tokens(mac.tokens.clone());
                self.emit_plain(quote!(macro_rules! #name { #body }));
                self.scope
                    .bind(&macros::binding_name(name), Binding::Macro(mentions));
            }
            _ => self.emit_plain(quote!(#item)),
        }
        Value::unit()
    }

    /// The variables in `stmt` that will be differentiated but are not yet, if it mentions no others
    /// and so can run as it stands.
    pub(super) fn still_constant(&mut self, stmt: &syn::Stmt) -> Vec<Rc<Variable>> {
        if self.untouched.is_empty() {
            return Vec::new();
        }
        let uses = Uses::of(&parse_quote_spanned!(stmt.span()=> { #stmt }));
        let active: Vec<Binding> = self
            .resolve(&uses.names)
            .into_iter()
            .flat_map(Binding::expanded)
            .filter(Binding::is_active)
            .collect();
        let untouched = |binding: &Binding| match binding {
            Binding::Variable(variable) if self.untouched.contains(&variable.var) => {
                Some(variable.clone())
            }
            _ => None,
        };
        let found: Vec<_> = active.iter().filter_map(untouched).collect();
        let keeps_access = match stmt {
            syn::Stmt::Local(syn::Local {
                init: Some(init),
                pat,
                ..
            }) => {
                let may_hold_loan =
                    !uses.lent.is_empty() && !matches!(self.infer(&init.expr), Ty::Float(_));
                may_hold_loan
                    || pattern::borrows(pat)
                    || matches!(bare(&init.expr), Expr::Closure(_))
            }
            _ => false,
        };
        if found.len() == active.len() && !keeps_access && !uses.has_intrinsic {
            return found;
        }
        self.untouched
            .retain(|var| found.iter().all(|variable| variable.var != *var));
        Vec::new()
    }

    /// Puts `variables` back in scope as `change` makes them.
    pub(super) fn rebind(
        &mut self,
        variables: &[Rc<Variable>],
        change: impl Fn(&Variable) -> Variable,
    ) {
        if variables.is_empty() {
            return;
        }
        let changed = |binding: &Binding| match binding {
            Binding::Variable(bound)
                if let Some(variable) =
                    variables.iter().find(|variable| variable.var == bound.var) =>
            {
                Binding::Variable(change(variable).into())
            }
            other => other.clone(),
        };
        self.scope = self.scope.mapped(&|binding| match binding {
            Binding::Macro(_) => {
                Binding::Macro(binding.clone().expanded().iter().map(changed).collect())
            }
            other => changed(other),
        });
    }

    pub(super) fn local(&mut self, local: &syn::Local) -> Result<()> {
        let Some(init) = &local.init else {
            return self.uninitialised(&local.pat);
        };
        self.note_strings(&local.pat, &init.expr);
        let (plain_pattern, written) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, self.ty(&typed.ty)),
            other @ Pat::Ident(binder)
                if self.varied.contains(&Site::of(&binder.ident).as_borrow()) =>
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
        let names = pattern::binders(&local.pat);
        self.is_value_used = !names.is_empty()
            && names
                .iter()
                .all(|binder| !binder.ident.to_string().starts_with('_'));
        let (lenders, formula) = (
            self.lenders_of(&local.pat, &init.expr),
            self.fixed_index(&init.expr),
        );
        let value = if pattern::borrows(&local.pat) {
            self.place(&init.expr, false)?
        } else {
            self.expecting(&init.expr, &written)?
        };
        self.is_value_used = false;
        if let Some((_, otherwise)) = &init.diverge {
            let value = self.scrutinee(&init.expr, value, [&local.pat]);
            let matched = self.match_pattern(&local.pat, &value, true)?;
            let block = self.nested(|this| Ok(this.expr(otherwise)?.code))?;
            let (span, pattern, source) = (local.let_token.span, &matched.code, &value.code);
            let arms = vec![Arm {
                flag: self.temporary("took", Ty::Discrete, span),
                pattern: quote!(),
                block,
            }];
            let (result, form) = (
                self.temporary("v", Ty::UNIT, span),
                Form::LetElse(quote!(let #pattern = (#source))),
            );
            self.stmts.push(Stmt::Branch(Branch { result, form, arms }));
            self.bind_matched(matched, &lenders);
            return Ok(());
        }
        let value = self.scrutinee(&init.expr, value, [&local.pat]);
        self.bind_let(&local.pat, value, lenders)?;
        self.note_plain_closure(plain_pattern, &init.expr);
        if let (Pat::Ident(binder), Expr::Reference(borrow)) = (&local.pat, bare(&init.expr))
            && matches!(bare(&borrow.expr), Expr::Field(field) if variable_name(&field.base).is_some())
            && let Some(variable) = self.scope.variable(&binder.ident)
        {
            self.vars[variable.var].borrows_field = binder.mutability.is_none();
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
            self.vars[var].formula = Some(formula);
        }
        Ok(())
    }

    /// `let x;`
    pub(super) fn uninitialised(&mut self, pattern: &Pat) -> Result<()> {
        let names: Vec<_> = pattern::binders(pattern)
            .into_iter()
            .map(|binder| binder.ident.clone())
            .collect();
        let matched = self.match_pattern(pattern, &Value::default(), false)?;
        let code = &matched.code;
        self.emit_plain(quote!(let #code;));
        self.bind_for_guard(&matched);
        for name in names {
            let Some(var) = self.scope.variable(&name).map(|variable| variable.var) else {
                continue;
            };
            // It has no value to save at its declaration, so each use takes a copy.
            self.vars[var].mutable = true;
            let is_varied = self.varied.contains(&Site::of(&name));
            if is_varied {
                self.stmts.push(Stmt::Declare(var, None));
            }
            self.declare(
                &name,
                var,
                self.variable_value(var, is_varied),
                Vec::new(),
                false,
            );
        }
        Ok(())
    }
}
