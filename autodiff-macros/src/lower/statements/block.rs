//! The statements of a block.

use std::rc::Rc;

use quote::quote;
use syn::{Expr, Result, parse_quote_spanned, spanned::Spanned};

use crate::ir::Ty;
use crate::lower::context::Lower;
use crate::lower::expressions::copier::copy_tokens;
use crate::lower::model::scope::{Binding, Variable};
use crate::lower::model::value::Value;
use crate::lower::state::marks::Mark;
use crate::lower::syntax::forms::bare;
use crate::lower::syntax::uses::Uses;
use crate::lower::syntax::{macros, patterns};

impl Lower<'_> {
    pub fn statements(&mut self, stmts: &[syn::Stmt], expected: &Ty) -> Result<Value> {
        let mut value = Value::unit();
        let outside = self.captures.moment();
        for (position, stmt) in stmts.iter().enumerate() {
            let is_last = position + 1 == stmts.len();
            let changes = self.note_statement(stmt);
            let constants = self.still_constant(stmt);
            self.rebind(&constants, |variable| Variable {
                value: variable.value.clone().constant(),
                ..variable.clone()
            });
            let is_used =
                self.context.is_value_used && is_last && matches!(stmt, syn::Stmt::Expr(_, None));
            value = self.with_value_used(is_used, |this| {
                this.any_statement(stmt, is_last.then_some(expected))
            })?;
            self.rebind(&constants, Variable::clone);
            self.captures.record(changes);
        }
        self.captures.forget_since(outside);

        Ok(value)
    }

    /// `expected` is given for the last of a block.
    fn any_statement(&mut self, stmt: &syn::Stmt, expected: Option<&Ty>) -> Result<Value> {
        match (stmt, expected) {
            (syn::Stmt::Item(item), _) => Ok(self.item(item)),
            (syn::Stmt::Local(local), _) => self.local(local).map(|()| Value::unit()),
            (syn::Stmt::Expr(tail, None), Some(expected)) => self.expecting(tail, expected),
            (syn::Stmt::Expr(expr, _), _) => self.statement(expr),
            (syn::Stmt::Macro(call), _) => {
                let expr = Expr::Macro(syn::ExprMacro {
                    attrs: Vec::new(),
                    mac: call.mac.clone(),
                });
                self.any_statement(&syn::Stmt::Expr(expr, call.semi_token), expected)
            }
        }
    }

    /// Runs an expression for its effects. The value is empty: the block may have diverged.
    pub fn statement(&mut self, expr: &Expr) -> Result<Value> {
        if self.scope.is_active(expr) {
            let value = self.expr(expr)?;
            self.ir.discard(&value);
        } else {
            self.plain_statement(expr);
        }
        Ok(Value::default())
    }

    pub fn item(&mut self, item: &syn::Item) -> Value {
        self.marks.inner_items += 1;
        match item {
            syn::Item::Macro(syn::ItemMacro {
                ident: Some(name),
                mac,
                ..
            }) => {
                let mentions = self
                    .scope
                    .resolve(&Uses::of(&parse_quote_spanned!(name.span()=> { #item })).names);
                let body = copy_tokens(&self.scope, mac.tokens.clone());
                self.ir.emit_plain(quote!(macro_rules! #name { #body }));
                self.scope
                    .bind(&macros::binding_name(name), Binding::Macro(mentions));
            }
            _ => self.ir.emit_plain(quote!(#item)),
        }
        Value::unit()
    }

    /// The variables in `stmt` that will be differentiated but are not yet, if it mentions no others
    /// and so can run as it stands.
    pub fn still_constant(&mut self, stmt: &syn::Stmt) -> Vec<Rc<Variable>> {
        if self.marks[Mark::Untouched].is_empty() {
            return Vec::new();
        }
        let uses = Uses::of(&parse_quote_spanned!(stmt.span()=> { #stmt }));
        let active: Vec<Binding> = self
            .scope
            .resolve(&uses.names)
            .into_iter()
            .flat_map(Binding::expanded)
            .filter(Binding::is_active)
            .collect();
        let untouched = |binding: &Binding| match binding {
            Binding::Variable(variable) if self.marks.has(Mark::Untouched, variable.var) => {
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
                let may_hold_borrow =
                    !uses.lent.is_empty() && !matches!(self.infer(&init.expr), Ty::Float(_));
                may_hold_borrow
                    || patterns::borrows(pat)
                    || matches!(bare(&init.expr), Expr::Closure(_))
            }
            _ => false,
        };
        if found.len() == active.len() && !keeps_access && !uses.has_intrinsic {
            return found;
        }
        self.marks[Mark::Untouched].retain(|var| found.iter().all(|variable| variable.var != *var));
        Vec::new()
    }

    /// Puts `variables` back in scope as `change` makes them.
    pub fn rebind(&mut self, variables: &[Rc<Variable>], change: impl Fn(&Variable) -> Variable) {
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
}
