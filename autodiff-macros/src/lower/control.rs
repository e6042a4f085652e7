//! Statements, branches, loops and jumps.

use std::rc::Rc;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{BinOp, Expr, Lifetime, Pat, Result, parse_quote_spanned, spanned::Spanned};

use super::effects::{Uses, bare, variable_name};
use super::scope::{Binding, Site, Variable};
use super::{Lower, Target, TargetKind, Value, macros, pattern, refuse};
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
    pub(super) fn statements(&mut self, stmts: &[syn::Stmt], expected: &Ty) -> Result<Value> {
        let is_named = self.is_named;
        let mut value = Value::unit();
        for (position, stmt) in stmts.iter().enumerate() {
            let is_last = position + 1 == stmts.len();
            let constants = self.still_constant(stmt);
            self.rebind(&constants, |variable| Variable {
                value: variable.value.clone().constant(),
                ..variable.clone()
            });
            self.is_named = is_named && is_last && matches!(stmt, syn::Stmt::Expr(_, None));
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
        }
        self.is_named = is_named;
        Ok(value)
    }

    /// Runs an expression for its effects. The value is empty: the block may have diverged.
    fn statement(&mut self, expr: &Expr) -> Result<Value> {
        if self.is_active(expr) {
            self.expr(expr)?;
        } else {
            self.plain_statement(expr);
        }
        Ok(Value::default())
    }

    fn item(&mut self, item: &syn::Item) -> Value {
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
    fn still_constant(&mut self, stmt: &syn::Stmt) -> Vec<Rc<Variable>> {
        if self.untouched.is_empty() {
            return Vec::new();
        }
        let uses = Uses::of(&parse_quote_spanned!(stmt.span()=> { #stmt }));
        let active: Vec<Binding> = self
            .resolve(&uses.names)
            .into_iter()
            .filter(Binding::is_active)
            .collect();
        let untouched = |binding: &Binding| match binding {
            Binding::Variable(variable) if self.untouched.contains(&variable.var) => {
                Some(variable.clone())
            }
            _ => None,
        };
        let found: Vec<_> = active.iter().filter_map(untouched).collect();
        let keeps_access = matches!(stmt, syn::Stmt::Local(syn::Local { init: Some(init), pat, .. })
            if !uses.lent.is_empty() && !self.infer(&init.expr).is_float() || pattern::borrows(pat) || matches!(bare(&init.expr), Expr::Closure(_)));
        if found.len() == active.len() && !keeps_access && !uses.has_intrinsic {
            return found;
        }
        self.untouched
            .retain(|var| found.iter().all(|variable| variable.var != *var));
        Vec::new()
    }

    /// Puts `variables` back in scope as `change` makes them.
    fn rebind(&mut self, variables: &[Rc<Variable>], change: impl Fn(&Variable) -> Variable) {
        if variables.is_empty() {
            return;
        }
        self.scope = self.scope.mapped(&|binding| match binding {
            Binding::Variable(bound)
                if let Some(variable) =
                    variables.iter().find(|variable| variable.var == bound.var) =>
            {
                Binding::Variable(change(variable).into())
            }
            other => other.clone(),
        });
    }

    fn local(&mut self, local: &syn::Local) -> Result<()> {
        let Some(init) = &local.init else {
            return self.uninitialised(&local.pat);
        };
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
            return Ok(());
        }
        let names = pattern::binders(&local.pat);
        self.is_named = !names.is_empty()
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
        self.is_named = false;
        if let Some((_, otherwise)) = &init.diverge {
            let value = self.scrutinee(value, [&local.pat]);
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
        let value = self.scrutinee(value, [&local.pat]);
        self.bind_let(&local.pat, value, lenders)?;
        self.note_plain_closure(plain_pattern, &init.expr);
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
    fn uninitialised(&mut self, pattern: &Pat) -> Result<()> {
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

    /// A value that patterns are about to take apart. A slice is named, so that its length can be read.
    fn scrutinee<'p>(
        &mut self,
        value: Value,
        patterns: impl IntoIterator<Item = &'p Pat>,
    ) -> Value {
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
        let condition = self.discard_derivative(&choice.cond)?.code;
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
        let is_named = std::mem::replace(&mut self.is_named, true);
        let value = if binds {
            self.place(&choice.expr, false)?
        } else {
            self.discard_derivative(&choice.expr)?
        };
        self.is_named = is_named;
        let value = self.scrutinee(value, patterns());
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
        let is_named = std::mem::replace(&mut self.is_named, false);
        self.statements(&body.stmts, &Ty::UNIT)?;
        self.is_named = is_named;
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
