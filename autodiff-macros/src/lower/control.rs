//! Branches, loops and jumps.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, Lifetime, Pat, Result, parse_quote_spanned, spanned::Spanned};

use super::effects::Uses;
use super::syntax::{bare, is_place, variable_name};
use super::{Lower, Target, TargetKind, Value, pattern, refuse};
use crate::ir::{Arm, Branch, Form, Loop, Plain, Stmt, Ty};

fn label_of(label: Option<&syn::Label>) -> Option<Lifetime> {
    label.map(|label| label.name.clone())
}

/// The conditions of an `a && let .. = b && c`, if one of them is a `let`.
pub fn let_chain(condition: &Expr) -> Option<Vec<&Expr>> {
    fn flatten(condition: &Expr) -> Vec<&Expr> {
        match condition {
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                [flatten(&both.left), flatten(&both.right)].concat()
            }
            other => vec![other],
        }
    }
    Some(flatten(condition)).filter(|conditions| {
        conditions
            .iter()
            .any(|condition| matches!(condition, Expr::Let(_)))
    })
}

impl Lower<'_> {
    /// A value that patterns are about to take apart. A slice is named, so that its length can be read.
    pub(super) fn scrutinee<'p>(
        &mut self,
        written: &Expr,
        mut value: Value,
        patterns: impl IntoIterator<Item = &'p Pat>,
    ) -> Value {
        let patterns: Vec<&Pat> = patterns.into_iter().collect();
        if patterns.iter().copied().any(pattern::borrows_mutably) {
            value = self.own_temporary(written, value);
            self.confirm_element(&value);
        }
        let has_slice = patterns.into_iter().any(pattern::is_slice);
        if has_slice && value.var.is_none() && value.ty.references() > 0 {
            self.keep(value)
        } else {
            value
        }
    }

    pub(super) fn block(
        &mut self,
        block: &syn::Block,
        label: Option<&syn::Label>,
        expected: &Ty,
    ) -> Result<Value> {
        let context = (expected.clone(), block.span());
        self.leavable(TargetKind::Block, label_of(label), context, |this| {
            this.statements(&block.stmts, expected)
        })
    }

    fn arm(
        &mut self,
        join: usize,
        pattern: TokenStream,
        body: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Arm> {
        let flag = self.temporary("took", Ty::Discrete, Span::call_site());
        let block = self.nested(|this| {
            let value = body(this)?;
            Ok(this.yield_to(join, value))
        })?;
        Ok(Arm {
            flag,
            pattern,
            block,
        })
    }

    pub(super) fn branch(&mut self, choice: &syn::ExprIf, expected: &Ty) -> Result<Value> {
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
            let label = self.names.label("chain");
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
            .filter(|&var| !self.vars[var].is_named && !is_place(&choice.cond))
        {
            self.vars[var].uses = Some(1);
        }
        let condition = condition.code;
        let join = self.open_join(expected.clone(), span);
        let mut arms = vec![self.arm(join, quote!(), |this| {
            this.statements(&then.stmts, expected)
        })?];
        if let Some(otherwise) = otherwise {
            arms.push(self.arm(join, quote!(), |this| this.expecting(otherwise, expected))?);
        }
        Ok(self.close_join(
            join,
            Stmt::Branch(Branch {
                result: self.joins[join].var,
                form: Form::If(condition),
                arms,
            }),
        ))
    }

    pub(super) fn matching(&mut self, choice: &syn::ExprMatch, expected: &Ty) -> Result<Value> {
        let patterns = || choice.arms.iter().map(|arm| &arm.pat);
        let binds = patterns()
            .flat_map(pattern::binders)
            .any(|binder| !super::names::is_capitalised(&binder.ident));
        let is_value_used = std::mem::replace(&mut self.is_value_used, true);
        let value = if binds {
            let place = self.place(&choice.expr, false)?;
            self.as_read(&choice.expr, place)
        } else {
            self.discard_derivative(&choice.expr)?
        };
        self.is_value_used = is_value_used;
        let value = self.scrutinee(&choice.expr, value, patterns());
        let mut cases = Vec::new();
        for arm in &choice.arms {
            let (written, guard) = match &arm.pat {
                Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
                other => (other, None),
            };
            for alternative in pattern::alternatives(written) {
                cases.push((self.match_pattern(&alternative, &value, true)?, guard, arm));
            }
        }
        let join = self.open_join(expected.clone(), choice.match_token.span);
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
        Ok(self.close_join(
            join,
            Stmt::Branch(Branch {
                result: self.joins[join].var,
                form,
                arms,
            }),
        ))
    }

    fn guard(&mut self, matched: &pattern::Matched, guard: &Expr) -> Result<TokenStream> {
        self.in_scope(self.scope.clone(), |this| {
            this.bind_for_guard(matched);
            let uses = Uses::of(guard);
            if uses.jumps
                || uses.smuggles
                || let_chain(guard).is_some()
                || this.is_active(guard) && !this.only_observes(guard)
            {
                return Err(refuse(
                    guard,
                    "through a guard that has effects",
                    "move the test into the arm",
                ));
            }
            let code = this.guard_against_writes(guard, this.verbatim(guard).code);
            Ok(quote!(if #code))
        })
    }

    /// A `break` or a `return` with a differentiated value.
    pub(super) fn jump(&mut self, jump: &Expr) -> Result<Value> {
        let (label, kind, carried) = match jump {
            Expr::Break(jump) => (jump.label.as_ref(), TargetKind::Loop, jump.expr.as_deref()),
            Expr::Return(jump) => (None, TargetKind::Function, jump.expr.as_deref()),
            _ => return Ok(self.plain(jump)),
        };
        let is_target = |target: &&Target| {
            if label.is_some() {
                target.written_label.as_ref() == label
            } else {
                target.kind == kind
            }
        };
        let (Some(target), Some(carried)) = (self.targets.iter().rev().find(is_target), carried)
        else {
            return Ok(self.plain(jump));
        };
        let (label, join) = (target.label.clone(), target.join);
        let value = self.expecting(carried, &self.joins[join].expected.clone())?;
        let code = self.yield_to(join, value);
        self.exit(quote_spanned!(jump.span()=> break #label (#code);), label);
        Ok(Value::default())
    }

    pub(super) fn exit(&mut self, code: TokenStream, label: Lifetime) {
        self.stmts.push(Stmt::Plain(Plain {
            code,
            exits: vec![label],
            ..Plain::default()
        }));
    }

    pub(super) fn endless_loop(&mut self, repeat: &syn::ExprLoop) -> Result<Value> {
        let span = repeat.loop_token.span;
        let (join, label) = (
            self.open_join(Ty::Unknown, span),
            self.names.label("repeat"),
        );
        let counter = self.temporary("k", Ty::Int, span);
        let written_label = label_of(repeat.label.as_ref());
        self.targets.push(Target {
            kind: TargetKind::Loop,
            written_label,
            label: label.clone(),
            next: label.clone(),
            join,
        });
        let body = self.nested(|this| this.loop_body(&repeat.body).map(|()| quote!()))?;
        self.targets.pop();
        let result = self.joins[join].var;
        Ok(self.close_join(
            join,
            Stmt::Loop(Loop {
                result,
                label,
                counter,
                items: None,
                is_counted: false,
                end: None,
                body,
            }),
        ))
    }

    fn loop_body(&mut self, body: &syn::Block) -> Result<()> {
        let is_value_used = std::mem::replace(&mut self.is_value_used, false);
        let value = self.statements(&body.stmts, &Ty::UNIT)?;
        self.discard(&value);
        self.is_value_used = is_value_used;
        Ok(())
    }

    pub(super) fn while_loop(&mut self, repeat: &syn::ExprWhile) -> Result<Value> {
        let (span, label, condition, body) = (
            repeat.while_token.span,
            &repeat.label,
            &repeat.cond,
            &repeat.body,
        );
        let stmts = &body.stmts;
        let lowered = match let_chain(condition) {
            Some(_) => {
                parse_quote_spanned!(span=> #label loop { if #condition #body else { break; } })
            }
            None => {
                parse_quote_spanned!(span=> #label loop { if !(#condition) { break; } #(#stmts)* })
            }
        };
        self.endless_loop(&lowered)
    }

    pub(super) fn for_loop(&mut self, repeat: &syn::ExprForLoop) -> Result<Value> {
        let mut lenders = self.lenders(&repeat.expr);
        lenders.extend(
            variable_name(bare(&repeat.expr))
                .and_then(|name| self.scope.variable(name))
                .into_iter()
                .flat_map(|v| v.lenders.clone()),
        );
        let stream = self.stream(&repeat.expr)?;
        let (scope, written_label) = (self.scope.clone(), label_of(repeat.label.as_ref()));
        let join = self.open_join(Ty::UNIT, repeat.for_token.span);
        self.drive(&stream, &mut |this, item, labels| {
            let (label, next, written_label) = (
                labels.stop.clone(),
                labels.next.clone(),
                written_label.clone(),
            );
            this.targets.push(Target {
                kind: TargetKind::Loop,
                written_label,
                label,
                next,
                join,
            });
            this.in_scope(scope.clone(), |this| {
                this.bind_let(&repeat.pat, item, lenders.clone())?;
                this.loop_body(&repeat.body)
            })?;
            this.targets.pop();
            Ok(())
        })?;
        Ok(Value::unit())
    }
}
