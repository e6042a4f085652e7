//! `if` and `match`.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Expr, Pat, Result, parse_quote_spanned};

use crate::ir::{Arm, Form, Ty};
use crate::lower::context::Lower;
use crate::lower::model::value::Value;
use crate::lower::state::joins::JoinId;
use crate::lower::statements::pattern::Matched;
use crate::lower::syntax::forms::{bare, is_place, let_chain};
use crate::lower::syntax::paths::is_constant;
use crate::lower::syntax::patterns;
use crate::lower::syntax::refusal::refuse;
use crate::lower::syntax::uses::Uses;

impl Lower<'_> {
    /// A value that patterns are about to take apart. A slice is named, so that its length can be read.
    pub fn scrutinee<'p>(
        &mut self,
        written: &Expr,
        mut value: Value,
        patterns: impl IntoIterator<Item = &'p Pat>,
    ) -> Value {
        let patterns: Vec<&Pat> = patterns.into_iter().collect();
        if patterns.iter().copied().any(patterns::borrows_mutably) {
            // A macro may stand for a place.
            value = if is_place(written) || matches!(bare(written), Expr::Macro(_)) {
                self.ir.own_temporary(written, value)
            } else {
                self.ir.moved(value)
            };
            self.ir.confirm_element(&value);
        }
        let has_slice = patterns.into_iter().any(patterns::is_slice);
        if has_slice && value.var.is_none() && value.ty.references() > 0 {
            self.ir.keep(value)
        } else {
            value
        }
    }

    fn arm(
        &mut self,
        join: JoinId,
        pattern: TokenStream,
        body: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Arm> {
        let flag = self.ir.flag(Span::call_site());
        let block = self.nested(|this| {
            let value = body(this)?;
            Ok(this.joins.yield_to(&mut this.ir, join, value))
        })?;
        Ok(Arm {
            flag,
            pattern,
            block,
        })
    }

    pub fn branch(&mut self, choice: &syn::ExprIf, expected: &Ty) -> Result<Value> {
        let (span, then) = (choice.if_token.span, &choice.then_branch);
        let otherwise = choice
            .else_branch
            .as_ref()
            .map(|(_, otherwise)| &**otherwise);
        if let Some(conditions) = let_chain(&choice.cond) {
            let otherwise = otherwise.map_or(quote!({}), |otherwise| quote!(#otherwise));
            if let [Expr::Let(syn::ExprLet { pat, expr, .. })] = conditions[..] {
                return self.matching(
                    &parse_quote_spanned!(span=> match (#expr) { #pat => #then, _ => #otherwise }),
                    expected,
                );
            }
            let label = self.ir.names.label("chain");
            let chain = conditions.iter().rev().fold(
                quote!(break #label #then;),
                |inner, condition| quote!(if #condition { #inner }),
            );
            return self.expecting(
                &parse_quote_spanned!(span=> #label: { #chain #otherwise }),
                expected,
            );
        }
        let condition = self.discard_derivative(&choice.cond)?;
        if let Some(var) = condition
            .var
            .filter(|&var| !self.ir.vars[var].is_named && !is_place(&choice.cond))
        {
            self.ir.vars[var].uses = Some(1);
        }
        let condition = condition.code;
        let join = self.joins.open(&mut self.ir, expected.clone(), span);
        let mut arms = vec![self.arm(join, quote!(), |this| {
            this.statements(&then.stmts, expected)
        })?];
        if let Some(otherwise) = otherwise {
            arms.push(self.arm(join, quote!(), |this| this.expecting(otherwise, expected))?);
        }
        Ok(self
            .joins
            .close_branch(&mut self.ir, join, Form::If(condition), arms))
    }

    pub fn matching(&mut self, choice: &syn::ExprMatch, expected: &Ty) -> Result<Value> {
        let patterns = || choice.arms.iter().map(|arm| &arm.pat);
        let binds = patterns()
            .flat_map(patterns::binders)
            .any(|binder| !is_constant(&binder.ident));
        let value = self.with_value_used(true, |this| match binds {
            true => this
                .place(&choice.expr, false)
                .map(|place| this.as_read(&choice.expr, place)),
            false => this.discard_derivative(&choice.expr),
        })?;
        let value = self.scrutinee(&choice.expr, value, patterns());
        let mut cases = Vec::new();
        for arm in &choice.arms {
            let (written, guard) = match &arm.pat {
                Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
                other => (other, None),
            };
            for alternative in patterns::alternatives(written) {
                cases.push((self.match_pattern(&alternative, &value, true)?, guard, arm));
            }
        }
        let join = self
            .joins
            .open(&mut self.ir, expected.clone(), choice.match_token.span);
        let mut arms = Vec::new();
        for (matched, guard, arm) in cases {
            let guard = guard.map(|guard| self.guard(&matched, guard)).transpose()?;
            let (code, attributes, lenders) = (
                &matched.code,
                &arm.attrs,
                self.lenders_of(&arm.pat, &choice.expr),
            );
            arms.push(
                self.arm(join, quote!(#(#attributes)* #code #guard), |this| {
                    this.bind_matched(matched, &lenders);
                    this.expecting(&arm.body, expected)
                })?,
            );
        }
        let form = Form::Match(value.code);
        Ok(self.joins.close_branch(&mut self.ir, join, form, arms))
    }

    fn guard(&mut self, matched: &Matched, guard: &Expr) -> Result<TokenStream> {
        self.in_scope(self.scope.clone(), |this| {
            this.bind_for_guard(matched);
            let uses = Uses::of(guard);
            if uses.jumps
                || uses.smuggles
                || let_chain(guard).is_some()
                || this.scope.is_active(guard) && !this.scope.only_observes(guard)
            {
                return Err(refuse(
                    guard,
                    "through a guard that has effects",
                    "move the test into the arm",
                ));
            }
            let code = this.verbatim(guard).code;
            let code = this.guard_against_writes(guard, code);
            Ok(quote!(if #code))
        })
    }
}
