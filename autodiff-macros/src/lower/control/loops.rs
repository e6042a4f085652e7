//! `loop`, `while` and `for`.

use quote::quote;
use syn::{Pat, Result, parse_quote_spanned};

use super::jumps::label_of;
use crate::ir::{Loop, Stmt, Ty};
use crate::lower::context::Lower;
use crate::lower::model::stream::Pace;
use crate::lower::model::value::Value;
use crate::lower::state::joins::{Target, TargetKind};
use crate::lower::syntax::forms::{bare, let_chain};

impl Lower<'_> {
    pub fn endless_loop(&mut self, repeat: &syn::ExprLoop, is_while: bool) -> Result<Value> {
        let span = repeat.loop_token.span;
        let (join, label) = (
            self.joins.open(&mut self.ir, Ty::Unknown, span),
            self.ir.names.label("repeat"),
        );
        let counter = self.ir.temporary("k", Ty::Int, span);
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
        Ok(self.joins.close(
            &mut self.ir,
            join,
            Stmt::Loop(Loop {
                result,
                label,
                counter,
                items: None,
                is_while,
                is_counted: false,
                end: None,
                body,
            }),
        ))
    }

    fn loop_body(&mut self, body: &syn::Block) -> Result<()> {
        let value = self.with_value_used(false, |this| this.statements(&body.stmts, &Ty::UNIT))?;
        self.ir.discard(&value);
        Ok(())
    }

    pub fn while_loop(&mut self, repeat: &syn::ExprWhile) -> Result<Value> {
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
        self.endless_loop(&lowered, true)
    }

    pub fn for_loop(&mut self, repeat: &syn::ExprForLoop) -> Result<Value> {
        let mut lenders = self.lenders(&repeat.expr);
        lenders.extend(
            self.scope
                .variable_of(bare(&repeat.expr))
                .into_iter()
                .flat_map(|v| v.lenders.clone()),
        );
        self.note_pace(&repeat.expr, Pace::OneByOne);
        let stream = self.stream(&repeat.expr)?;
        let (scope, written_label) = (self.scope.clone(), label_of(repeat.label.as_ref()));
        let join = self
            .joins
            .open(&mut self.ir, Ty::UNIT, repeat.for_token.span);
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
                match &*repeat.pat {
                    // A template's name for an item that it only passes to its closure.
                    Pat::Ident(name) if name.ident == "__passed" && must_stay_apart(&item) => {
                        this.scope.bind(&name.ident, item.into());
                    }
                    pattern => this.bind_let(pattern, item, lenders.clone())?,
                }
                this.loop_body(&repeat.body)
            })?;
            this.targets.pop();
            Ok(())
        })?;
        Ok(Value::unit())
    }
}

/// Whether an item is a tuple with a constant of unknown type. If that type lacks the derive, a
/// variable that held the whole tuple would have no shadow for the other parts.
fn must_stay_apart(item: &Value) -> bool {
    fn has_unknown_constant(value: &Value) -> bool {
        match &value.fields {
            Some(fields) => fields.iter().any(has_unknown_constant),
            None => !value.is_active() && value.ty.has_unknown(),
        }
    }
    item.is_active() && !item.ty.has_exclusive() && has_unknown_constant(item)
}
