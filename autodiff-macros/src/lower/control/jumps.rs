//! Blocks that can be left, and the jumps that leave them.

use proc_macro2::Span;
use quote::{quote, quote_spanned};
use syn::{Expr, Lifetime, Result, spanned::Spanned};

use crate::ir::{Arm, Form, Ty, VarId};
use crate::lower::context::Lower;
use crate::lower::model::value::Value;
use crate::lower::state::joins::{Target, TargetKind};
use crate::lower::state::marks::Mark;

pub fn label_of(label: Option<&syn::Label>) -> Option<Lifetime> {
    label.map(|label| label.name.clone())
}

impl Lower<'_> {
    pub fn block(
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

    /// A `break` or a `return` with a differentiated value.
    pub fn jump(&mut self, jump: &Expr) -> Result<Value> {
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
        let code = self.joins.yield_to(&mut self.ir, join, value);
        self.ir
            .exit(quote_spanned!(jump.span()=> break #label (#code);), label);
        Ok(Value::default())
    }

    /// Runs `body` as a labelled block that jumps of `kind` leave.
    pub fn leavable(
        &mut self,
        kind: TargetKind,
        written_label: Option<syn::Lifetime>,
        (expected, span): (Ty, Span),
        body: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let (join, label) = (
            self.joins.open(&mut self.ir, expected, span),
            self.ir.names.label("done"),
        );
        self.targets.push(Target {
            kind,
            written_label,
            label: label.clone(),
            next: label.clone(),
            join,
        });
        let (mut value, items) = (None, self.marks.inner_items);
        let mut block = self.nested(|this| {
            value = Some(body(this)?);
            Ok(quote!())
        })?;
        self.targets.pop();
        let value = value.unwrap_or_else(Value::unit);
        let is_left = block.exits().contains(&&label);
        // Without a jump, an item or a variable to drop, a block adds nothing.
        let is_outermost = self.targets.is_empty() && kind == TargetKind::Function;
        let is_scope = self.marks.inner_items > items || self.may_need_drop(self.joins[join].var);
        if !is_left && (is_outermost || !is_scope) {
            self.ir.stmts.append(&mut block.stmts);
            return Ok(value);
        }
        let outer = std::mem::replace(&mut self.ir.stmts, block.stmts);
        block.tail = self.joins.yield_to(&mut self.ir, join, value);
        block.stmts = std::mem::replace(&mut self.ir.stmts, outer);
        let arm = Arm {
            flag: self.ir.flag(span),
            pattern: quote!(),
            block,
        };
        let form = Form::Block(is_left.then_some(label));
        Ok(self.joins.close_branch(&mut self.ir, join, form, vec![arm]))
    }

    /// Whether a variable declared after `first` could be a guard or a handle, whose drop matters.
    fn may_need_drop(&self, first: VarId) -> bool {
        self.marks[Mark::MayBeGuard]
            .last()
            .is_some_and(|&guard| guard > first)
    }

    /// Runs `body` as that of a function or closure.
    pub fn returning(
        &mut self,
        expected: Ty,
        span: Span,
        body: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        // What a closure does to its own variables is no change under it.
        let outside = self.captures.moment();
        let value = self.leavable(TargetKind::Function, None, (expected, span), body);
        self.captures.forget_since(outside);
        value
    }
}
