//! The backward sweep: the transpose of each linear statement, last first.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::{Emitter, Side};
use crate::analyse::{Factor, Slot, factor};
use crate::ir::{Atom, Block, Branch, Flow, FlowKind, Form, Loop, Place, Scalar, Stmt};
use crate::mode::Mode;

/// How the adjoint of a float is reached: a kernel has its own way.
pub type Numbers<'n> = &'n dyn Fn(&Place) -> TokenStream;

impl Emitter<'_> {
    pub(super) fn backward(&self, block: &Block) -> TokenStream {
        self.backward_with(block, &|place| {
            self.number(Side::Adjoint, place, Span::call_site())
        })
    }

    pub(super) fn backward_with(&self, block: &Block, number: Numbers) -> TokenStream {
        let declared = block
            .stmts
            .iter()
            .filter_map(Stmt::declares)
            .filter(|&var| var != self.function.result);
        let mut code: TokenStream = declared.map(|var| self.declare_adjoint(var)).collect();
        for stmt in block.stmts.iter().rev() {
            let transpose = match stmt {
                _ if !stmt.is_linear() => quote!(),
                Stmt::Flow(flow) => self.flow_adjoint(flow, number),
                Stmt::Scalar(scalar) => self.scalar_adjoint(scalar, number),
                Stmt::Call(call) => self.pull(call),
                Stmt::Branch(branch) if let Form::Checkpoint(checkpoint) = &branch.form => {
                    self.checkpoint_adjoint(branch, checkpoint)
                }
                Stmt::Branch(branch) => self.branch_adjoint(branch),
                Stmt::Loop(repeat) => self.loop_adjoint(repeat),
                _ => quote!(),
            };
            code.extend(self.reported_adjoint(stmt, transpose));
        }
        code
    }

    fn flow_adjoint(&self, flow: &Flow, number: Numbers) -> TokenStream {
        let span = flow.span;
        let is_float = |place: &Place| place.ty(self.vars).is_float();
        if flow.kind != FlowKind::Convert && is_float(&flow.to) && flow.from.iter().all(is_float) {
            let to = number(&flow.to);
            let Some(from) = &flow.from else {
                return quote!(__rt::clear(&mut #to););
            };
            let (adjoint, op) = match flow.kind {
                FlowKind::Add => (to, quote!(+=)),
                FlowKind::Subtract => (to, quote!(-=)),
                _ => (quote!(__rt::take(&mut #to)), quote!(+=)),
            };
            let target = number(from);
            return if from.shares_root(&flow.to) {
                quote!({ let __adjoint = #adjoint; #target #op __adjoint; })
            } else {
                quote!(#target #op #adjoint;)
            };
        }
        let to = self.borrow(Side::Adjoint, &flow.to, span);
        let Some(from) = &flow.from else {
            return quote_spanned!(span=> __rt::clear(#to););
        };
        let adjoint = match flow.kind {
            FlowKind::Add => quote_spanned!(span=> __rt::read(#to)),
            FlowKind::Subtract => quote_spanned!(span=> ::core::ops::Neg::neg(__rt::read(#to))),
            _ => quote_spanned!(span=> __rt::take(#to)),
        };
        let add = if flow.kind == FlowKind::Convert {
            quote_spanned!(span=> add_converted)
        } else if self.mode == Mode::Second {
            quote_spanned!(span=> lenient::add)
        } else {
            quote_spanned!(span=> add)
        };
        let target = self.borrow(Side::Adjoint, from, span);
        quote_spanned!(span=> { let __adjoint = #adjoint; __rt::#add(#target, __adjoint); })
    }

    fn scalar_adjoint(&self, scalar: &Scalar, number: Numbers) -> TokenStream {
        let adjoint = self.shadow_name(Side::Adjoint, scalar.result);
        let share = |position, place| {
            let target = number(place);
            let (slope, is_product) = match factor(scalar, position, self.mode) {
                Factor::One => return quote!(#target += #adjoint;),
                Factor::MinusOne => return quote!(#target -= #adjoint;),
                Factor::Times(Atom::Literal(literal)) => (literal.clone(), true),
                Factor::Times(Atom::Var(var)) => (self.slot_name(Slot::Number(*var)), true),
                Factor::Partial { slot, is_product } => (self.slot_name(slot), is_product),
            };
            if is_product {
                quote!(#target += #adjoint * #slope;)
            } else {
                quote!(#target += __rt::chain(#adjoint, #slope);)
            }
        };
        scalar
            .operands
            .iter()
            .enumerate()
            .filter_map(|(position, operand)| Some(share(position, operand.shadow.as_ref()?)))
            .collect()
    }

    fn branch_adjoint(&self, branch: &Branch) -> TokenStream {
        let arms = branch
            .arms
            .iter()
            .filter(|arm| arm.block.stmts.iter().any(Stmt::is_linear))
            .map(|arm| {
                let (flag, body) = (
                    self.slot_name(Slot::Flag(arm.flag)),
                    self.backward(&arm.block),
                );
                if let Form::Block(_) = branch.form {
                    quote!({ #body })
                } else {
                    quote!(if #flag { #body })
                }
            });
        quote!(#(#arms)else*)
    }

    fn loop_adjoint(&self, repeat: &Loop) -> TokenStream {
        let (tape, start) = (
            &self.tapes(repeat)[0],
            self.slot_name(Slot::Start(repeat.counter)),
        );
        let records = quote!(__rt::since(&mut #tape, #start));
        if let Some(kernel) = self.saves.kernel(repeat) {
            return self.kernel_adjoint(repeat, kernel, records);
        }
        let iterations = self.iterations_adjoint(repeat, records);
        let finished = self
            .fusions
            .get(&repeat.counter)
            .map(|fusion| self.add_finished(repeat, fusion));
        quote!(#iterations #finished)
    }

    /// Runs the iterations that `records` stand for, backward.
    pub(super) fn iterations_adjoint(&self, repeat: &Loop, records: TokenStream) -> TokenStream {
        let (counter, pattern, body) = (
            self.slot_name(Slot::Index(repeat.counter)),
            self.record_pattern(repeat),
            self.backward(&repeat.body),
        );
        let offset = self.fusions.contains_key(&repeat.counter).then(|| {
            let finished = self.finished_count(repeat.counter);
            quote!(let #counter = #finished + #counter;)
        });
        quote!(for (#counter, #pattern) in __rt::last_first(#records) { #offset #body })
    }
}
