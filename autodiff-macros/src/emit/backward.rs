//! The backward sweep: the transpose of each linear statement, last first.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::loops::occurrences;
use super::products::scaled;
use super::{Emitter, Side};
use crate::analyse::{Factor, Path, Slot, factor};
use crate::ir::{
    Atom, Block, Branch, Call, Flow, FlowKind, Form, Loop, Place, Scalar, Stmt, VarId,
};
use crate::mode::Mode;

/// How the adjoint of a float is reached: a kernel has its own way.
pub type Numbers<'n> = &'n dyn Fn(&Place) -> TokenStream;

/// The most factors that a term takes on before it is given a name.
const LONGEST_TERM: usize = 2;

/// An adjoint times some factors. Nothing in it changes before it is used.
#[derive(Clone)]
struct Term {
    code: TokenStream,
    is_negative: bool,
    /// The number of factors.
    length: usize,
}

/// The state of the sweep through one block.
struct Sweep<'n> {
    number: Numbers<'n>,
    /// The adjoints that have one term, from where it arises until it is used.
    terms: BTreeMap<VarId, Term>,
    /// The shadows whose adjoints change in the block.
    changing: BTreeSet<VarId>,
}

/// Adding to a shadow only reads its adjoint. Any other use changes it.
fn changing(block: &Block) -> BTreeSet<VarId> {
    let mut changing = BTreeSet::new();
    block.walk(&mut |stmt| {
        let places = match stmt {
            Stmt::Flow(flow) if flow.kind.accumulates() => stmt.accesses().0,
            _ => stmt.places(),
        };
        changing.extend(places.iter().map(|place| place.root));
    });
    changing
}

impl Emitter<'_> {
    pub(super) fn backward(&self, block: &Block) -> TokenStream {
        self.backward_with(block, &|place| {
            self.number(Side::Adjoint, place, Span::call_site())
        })
    }

    pub(super) fn backward_with(&self, block: &Block, number: Numbers) -> TokenStream {
        let declared = block.stmts.iter().filter_map(Stmt::declares);
        let declared = declared
            .filter(|var| *var != self.function.result && !self.single_uses.adjoints.contains(var));
        let mut code: TokenStream = declared.map(|var| self.declare_adjoint(var)).collect();
        let mut sweep = Sweep {
            number,
            terms: BTreeMap::new(),
            changing: changing(block),
        };
        for stmt in block.stmts.iter().rev() {
            let transpose = match stmt {
                _ if !stmt.is_linear() => quote!(),
                Stmt::Flow(flow) if let Some(code) = self.narrowing(Side::Adjoint, flow) => code,
                Stmt::Flow(flow) => self.flow_adjoint(flow, &mut sweep),
                Stmt::Scalar(scalar) => self.scalar_adjoint(scalar, &mut sweep),
                Stmt::Call(call) => self.pull(call),
                Stmt::Branch(branch) if let Form::Checkpoint(checkpoint) = &branch.form => {
                    self.checkpoint_adjoint(branch, checkpoint)
                }
                Stmt::Branch(branch) => self.branch_adjoint(branch),
                Stmt::Loop(repeat) => self.loop_adjoint(repeat),
                _ => quote!(),
            };
            code.extend(self.source_line(stmt).filter(|_| !transpose.is_empty()));
            code.extend(self.reported_adjoint(stmt, transpose));
        }
        code
    }

    /// In a listing, marks the line that a statement comes from.
    fn source_line(&self, stmt: &Stmt) -> Option<TokenStream> {
        let line = match stmt {
            _ if self.path != Path::Listed => return None,
            Stmt::Flow(Flow { span, .. })
            | Stmt::Scalar(Scalar { span, .. })
            | Stmt::Call(Call { span, .. }) => span.start().line as u32,
            Stmt::Loop(repeat) => self.line_of_loop(repeat),
            _ => return None,
        };
        let line = proc_macro2::Literal::u32_unsuffixed(line);
        Some(quote!(__line!(#line);))
    }

    /// Adds `term` to the adjoint at `place`, or notes it as the whole of that adjoint.
    fn add(&self, place: &Place, term: Term, sweep: &mut Sweep) -> TokenStream {
        if self.single_uses.adjoints.contains(&place.root) {
            sweep.terms.insert(place.root, term);
            return quote!();
        }
        let (target, code) = ((sweep.number)(place), term.code);
        if term.is_negative {
            quote!(#target -= #code;)
        } else {
            quote!(#target += #code;)
        }
    }

    /// Computes `term` now, into the adjoint of `var`.
    fn name(&self, var: VarId, term: &mut Term) -> TokenStream {
        let (name, code, ty) = (
            self.shadow_name(Side::Adjoint, var),
            &term.code,
            self.number_type(Side::Adjoint, var).into_iter(),
        );
        let ty = ty.filter(|_| self.path != Path::Listed);
        let code = if term.is_negative {
            quote!(::core::ops::Neg::neg(#code))
        } else {
            code.clone()
        };
        let definition = quote!(let #name #(: #ty)* = #code;);
        *term = Term {
            code: name,
            is_negative: false,
            length: 0,
        };
        definition
    }

    fn flow_adjoint(&self, flow: &Flow, sweep: &mut Sweep) -> TokenStream {
        let span = flow.span;
        let is_float = |place: &Place| place.ty(self.vars).is_float();
        if flow.kind != FlowKind::Convert && is_float(&flow.to) && flow.from.iter().all(is_float) {
            let to = (sweep.number)(&flow.to);
            let Some(from) = &flow.from else {
                return quote!(__rt::clear(&mut #to););
            };
            let adds = flow.kind.accumulates();
            let code = if adds || flow.fills {
                to
            } else {
                quote!(__rt::take(&mut #to))
            };
            let mut term = Term {
                code,
                is_negative: flow.kind == FlowKind::Subtract,
                length: 0,
            };
            let is_steady = flow.to.path.is_empty()
                && (flow.fills || adds && !sweep.changing.contains(&flow.to.root));
            if self.single_uses.adjoints.contains(&from.root) && !is_steady {
                let definition = self.name(from.root, &mut term);
                self.add(from, term, sweep);
                return definition;
            }
            if !from.shares_root(&flow.to) {
                return self.add(from, term, sweep);
            }
            let adjoint = std::mem::replace(&mut term.code, quote!(__adjoint));
            let addition = self.add(from, term, sweep);
            return quote!({ let __adjoint = #adjoint; #addition });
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
            quote_spanned!(span=> unchecked::add)
        } else {
            quote_spanned!(span=> add)
        };
        let target = self.borrow(Side::Adjoint, from, span);
        if self.path == Path::Listed && !from.shares_root(&flow.to) {
            return quote!(__rt::#add(#target, #adjoint););
        }
        quote_spanned!(span=> { let __adjoint = #adjoint; __rt::#add(#target, __adjoint); })
    }

    fn scalar_adjoint(&self, scalar: &Scalar, sweep: &mut Sweep) -> TokenStream {
        let own = || Term {
            code: self.shadow_name(Side::Adjoint, scalar.result),
            is_negative: false,
            length: 0,
        };
        let mut adjoint = sweep.terms.remove(&scalar.result).unwrap_or_else(own);
        let active: Vec<_> = scalar.active_operands().collect();
        let mut code = TokenStream::new();
        if adjoint.length > 0 && active.len() > 1 {
            code.extend(self.name(scalar.result, &mut adjoint));
        }
        for (position, place) in active {
            let factor = factor(scalar, position, self.mode);
            let slope = match factor {
                Factor::One | Factor::MinusOne => {
                    let is_negative = adjoint.is_negative ^ matches!(factor, Factor::MinusOne);
                    code.extend(self.hand_on(
                        place,
                        Term {
                            is_negative,
                            ..adjoint.clone()
                        },
                        sweep,
                    ));
                    continue;
                }
                Factor::Times(Atom::Literal(literal)) => literal.clone(),
                Factor::Times(Atom::Var(var)) => self.slot_name(Slot::Number(*var)),
                Factor::Partial { slot, .. } => self.slot_name(slot),
            };
            let product = scaled(&adjoint.code, &slope, &factor);
            code.extend(self.hand_on(
                place,
                Term {
                    code: product,
                    length: adjoint.length + 1,
                    ..adjoint
                },
                sweep,
            ));
        }
        code
    }

    /// Like `add`. The adjoint of a variable of the user's gets a name, and so does a long term.
    fn hand_on(&self, place: &Place, mut term: Term, sweep: &mut Sweep) -> TokenStream {
        let is_single = self.single_uses.adjoints.contains(&place.root);
        let definition = (is_single
            && (self.vars[place.root].is_named || term.length > LONGEST_TERM))
            .then(|| self.name(place.root, &mut term));
        let addition = self.add(place, term, sweep);
        quote!(#definition #addition)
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
                if branch.is_implied(arm) {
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
        let records = if self.saves.needs(Slot::Start(repeat.counter)) {
            quote!(__rt::since(&mut #tape, #start))
        } else {
            quote!(&#tape[..])
        };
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
            self.with_last_exit(self.backward(&repeat.body)),
        );
        if occurrences(&body.to_string(), &counter) == 0 {
            return quote!(for #pattern in __rt::backwards(#records) { #body });
        }
        let offset = self.fusions.contains_key(&repeat.counter).then(|| {
            let finished = self.finished_count(repeat.counter);
            quote!(let #counter = #finished + #counter;)
        });
        quote!(for (#counter, #pattern) in __rt::last_first(#records) { #offset #body })
    }
}
