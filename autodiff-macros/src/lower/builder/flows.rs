//! Moving derivatives from one shadow to another.

use proc_macro2::{Literal, Span};
use quote::{ToTokens, quote};
use syn::{BinOp, spanned::Spanned};

use super::code::Builder;
use crate::ir::{Arm, Block, Branch, Flow, FlowKind, Form, Int, Place, Step, Stmt, Ty, VarId};
use crate::lower::model::value::{Shadow, Value, value_type};

impl Builder {
    /// Fills a shadow that is still zero.
    pub fn flow_into(
        &mut self,
        to: Place,
        from: &Shadow,
        kind: FlowKind,
        checked: bool,
        span: Span,
    ) {
        match from {
            Shadow::None => {}
            Shadow::At(from) => self.stmts.push(Stmt::Flow(Flow {
                fills: to.path.is_empty(),
                to,
                from: Some(from.clone()),
                kind,
                checked,
                span,
            })),
            Shadow::Parts(parts) => {
                for (step, part) in parts {
                    self.flow_into(
                        to.clone().then(step.clone()),
                        part,
                        FlowKind::Copy,
                        checked,
                        span,
                    );
                }
            }
            Shadow::Choice(which, choices) => self.for_choice(*which, choices, |this, choice| {
                this.flow_into(to.clone(), choice, kind, checked, span);
            }),
        }
    }

    /// Fills the shadow of a new element of `sequence`, from where that of `item` is.
    pub fn flow_into_element(
        &mut self,
        sequence: VarId,
        position: Int,
        from: Option<Place>,
        item: &Value,
        span: Span,
    ) {
        let (to, from) = (
            Place::from(sequence).then(Step::Index(position)),
            from.map_or(Shadow::None, Shadow::At),
        );
        self.flow_into(to, &from, item.flow_kind(), item.ty.has_exclusive(), span);
    }

    /// Overwrites or adds to a shadow that is in use.
    pub fn flow_over(
        &mut self,
        to: &Shadow,
        from: Option<Place>,
        kind: FlowKind,
        checked: bool,
        span: Span,
    ) {
        match to {
            Shadow::None => {}
            Shadow::At(to) => self.stmts.push(Stmt::Flow(Flow {
                fills: false,
                to: to.clone(),
                from,
                kind,
                checked,
                span,
            })),
            Shadow::Parts(parts) => {
                for (step, part) in parts {
                    self.flow_over(
                        part,
                        from.clone().map(|from| from.then(step.clone())),
                        kind,
                        checked,
                        span,
                    );
                }
            }
            Shadow::Choice(which, choices) => self.for_choice(*which, choices, |this, choice| {
                this.flow_over(choice, from.clone(), kind, checked, span);
            }),
        }
    }

    pub fn for_choice(
        &mut self,
        which: VarId,
        choices: &[Shadow],
        mut build: impl FnMut(&mut Self, &Shadow),
    ) {
        let span = self.name(which).span();
        let mut arms = Vec::new();
        for (index, choice) in choices.iter().chain([&Shadow::None]).enumerate() {
            let outer = std::mem::take(&mut self.stmts);
            build(self, choice);
            let block = Block {
                stmts: std::mem::replace(&mut self.stmts, outer),
                tail: quote!(),
            };
            let number = Literal::usize_unsuffixed(index + 1);
            let pattern = if index < choices.len() {
                quote!(#number)
            } else {
                quote!(_)
            };
            arms.push(Arm {
                flag: self.flag(span),
                pattern,
                block,
            });
        }
        let result = self.temporary("v", Ty::UNIT, span);
        self.stmts.push(Stmt::Branch(Branch {
            result,
            form: Form::Match(self.name(which).into_token_stream()),
            arms,
        }));
    }

    pub fn accumulate(&mut self, total: &Value, op: BinOp, mut term: Value, kind: FlowKind) {
        let from = self.place_of(&mut term);
        let (left, right) = (&total.code, &term.code);
        // A template may have wrapped the term.
        let temporary = self
            .use_up(&term)
            .filter(|&var| self.name(var) == right.to_string());
        self.emit_assignment(total, quote!(#left #op #right;), temporary);
        if from.is_some() {
            self.flow_over(&total.shadow, from, kind, false, op.span());
        }
    }

    pub fn swap_shadows(&mut self, first: &mut Value, second: &mut Value, span: proc_macro2::Span) {
        let (Some(one), Some(other)) = (self.place_of(first), self.place_of(second)) else {
            return;
        };
        let spare = self.temporary("swapped", Ty::Unknown, span);
        self.stmts
            .push(Stmt::Declare(spare, Some(value_type(first))));
        self.flow_into(spare.into(), &Shadow::At(one), FlowKind::Move, false, span);
        self.flow_over(&first.shadow, Some(other), FlowKind::Move, true, span);
        self.flow_over(
            &second.shadow,
            Some(spare.into()),
            FlowKind::Move,
            true,
            span,
        );
    }
}
