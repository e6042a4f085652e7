//! The forward sweep: the user's code, the tangents if the mode has them, and the saves if it has a pullback.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::{Emitter, Side};
use crate::analyse::{Factor, Kernel, Slot, factor};
use crate::ir::{
    Arm, Atom, Block, Branch, Flow, FlowKind, Form, Locate, Locator, Loop, Operand, Rule, Scalar,
    ShadowType, Stmt, VarId,
};
use crate::mode::Mode;

/// The loop that a statement is in.
#[derive(Clone, Copy, Default)]
pub struct Within<'k> {
    is_loop: bool,
    fixed_factors: &'k [Slot],
    /// A kernel whose slices were cut beforehand, and its counter.
    pub cut: Option<(&'k Kernel, VarId)>,
}

impl Within<'_> {
    pub const REPEATED: Self = Self {
        is_loop: true,
        fixed_factors: &[],
        cut: None,
    };
}

impl Emitter<'_> {
    pub(super) fn forward(&self, block: &Block, within: Within) -> TokenStream {
        let mut code = TokenStream::new();
        for (position, stmt) in block.stmts.iter().enumerate() {
            code.extend(self.reported(
                &block.stmts,
                position,
                self.forward_statement(stmt, within),
            ));
            code.extend(
                stmt.defines()
                    .into_iter()
                    .map(|var| self.save_variable(var)),
            );
        }
        code.extend(block.tail.clone());
        code
    }

    fn forward_statement(&self, stmt: &Stmt, within: Within) -> TokenStream {
        match stmt {
            Stmt::Plain(plain) => {
                let code = &plain.code;
                plain
                    .result
                    .map(|var| self.binding(var))
                    .map_or(quote!(#code), |binding| quote!(#binding = #code;))
            }
            Stmt::Declare(var, ty) => self.declare(*var, ty.as_ref()),
            Stmt::Link(var, ty) => self.link(*var, ty),
            Stmt::Flow(flow) if self.mode.has_tangents() => self.flow_tangent(flow, within),
            Stmt::Flow(_) => quote!(),
            Stmt::Scalar(scalar) => self.scalar(scalar, within),
            Stmt::Locate(locate) => self.locate(locate),
            Stmt::Call(call) => self.call(call, within.is_loop),
            Stmt::Branch(branch)
                if let Form::Checkpoint(checkpoint) = &branch.form
                    && self.saves.needs(Slot::Inputs(branch.result)) =>
            {
                self.first_run(branch, checkpoint)
            }
            Stmt::Branch(branch) => self.branch(branch, within),
            Stmt::Loop(repeat) => self.repeat(repeat, self.is_saving && stmt.is_linear()),
        }
    }

    fn declare(&self, var: VarId, ty: Option<&ShadowType>) -> TokenStream {
        let (name, witness) = (
            self.shadow_name(Side::Tangent, var),
            self.witness(Side::Tangent, var),
        );
        let tangent =
            self.mode
                .has_tangents()
                .then(|| match (self.number_type(Side::Tangent, var), ty) {
                    (Some(ty), _) => quote!(let mut #name: #ty = __rt::Shadow::zero();),
                    (None, ty) => {
                        let ty = ty.map_or(quote!(__rt::Witness::new()), |ty| {
                            self.shadow_type(Side::Tangent, ty)
                        });
                        quote!(let #witness = #ty; let mut #name = #witness.zero();)
                    }
                });
        let adjoint = ty.and_then(|ty| self.link_adjoint(var, ty));
        quote!(#tangent #adjoint)
    }

    pub(super) fn link(&self, var: VarId, ty: &ShadowType) -> TokenStream {
        let tangent = (self.mode.has_tangents() && self.number_type(Side::Tangent, var).is_none())
            .then(|| {
                let (ty, borrow) = (
                    self.shadow_type(Side::Tangent, ty),
                    self.borrow(Side::Tangent, &var.into(), Span::call_site()),
                );
                quote!(__rt::pin(#ty, #borrow);)
            });
        let adjoint = self.link_adjoint(var, ty);
        quote!(#tangent #adjoint)
    }

    fn link_adjoint(&self, var: VarId, ty: &ShadowType) -> Option<TokenStream> {
        let (witness, ty) = (
            self.witness(Side::Adjoint, var),
            self.shadow_type(Side::Adjoint, ty),
        );
        (self.mode.has_pullback() && self.number_type(Side::Adjoint, var).is_none())
            .then(|| quote!(__rt::same(#witness, #ty);))
    }

    fn flow_tangent(&self, flow: &Flow, within: Within) -> TokenStream {
        let (span, to) = (flow.span, self.borrow(Side::Tangent, &flow.to, flow.span));
        let Some(from) = &flow.from else {
            return quote_spanned!(span=> __rt::clear(#to););
        };
        if flow.kind != FlowKind::Convert
            && from.ty(self.vars).is_float()
            && flow.to.ty(self.vars).is_float()
        {
            let (to, from) = (self.tangent(&flow.to, within), self.tangent(from, within));
            return match flow.kind {
                FlowKind::Add => quote!({ let __tangent = #from; #to += __tangent; }),
                FlowKind::Subtract => quote!({ let __tangent = #from; #to -= __tangent; }),
                FlowKind::Move => quote!(#to = __rt::take(&mut #from);),
                _ => quote!(#to = #from;),
            };
        }
        let from = self.borrow(Side::Tangent, from, span);
        let (fetch, store) = match flow.kind {
            FlowKind::Copy => (
                quote_spanned!(span=> __rt::read(#from)),
                quote_spanned!(span=> lenient::set),
            ),
            FlowKind::Move => (
                quote_spanned!(span=> __rt::take(#from)),
                quote_spanned!(span=> lenient::set),
            ),
            FlowKind::Convert => (
                quote_spanned!(span=> __rt::read(#from)),
                quote_spanned!(span=> set_converted),
            ),
            FlowKind::Add => (
                quote_spanned!(span=> __rt::read(#from)),
                quote_spanned!(span=> lenient::add_tangent),
            ),
            FlowKind::Subtract => (
                quote_spanned!(span=> ::core::ops::Neg::neg(__rt::read(#from))),
                quote_spanned!(span=> lenient::add_tangent),
            ),
        };
        quote_spanned!(span=> { let __tangent = #fetch; __rt::#store(#to, __tangent); })
    }

    fn scalar(&self, scalar: &Scalar, within: Within) -> TokenStream {
        let (result, code, binding) = (scalar.result, &scalar.code, self.binding(scalar.result));
        let active = || {
            scalar
                .operands
                .iter()
                .enumerate()
                .filter_map(|(position, operand)| Some((position, operand.shadow.as_ref()?)))
        };
        let slopes = self.derived_name("slopes", result);
        let partials = |lift: &dyn Fn(&Operand) -> TokenStream, y: TokenStream| match &scalar.rule {
            Rule::Table(rule) => {
                let operands = scalar.operands.iter().map(lift);
                Some(quote!(let #slopes = __rt::rules::#rule(#(#operands,)* #y);))
            }
            _ => None,
        };
        let slope = |position| {
            let position = syn::Index::from(position);
            quote!(#slopes.#position)
        };
        let (y, t_y) = (
            self.plain_name(result),
            self.shadow_name(Side::Tangent, result),
        );
        let mut code = quote!(#binding = #code;);
        code.extend(partials(&|operand| self.operand(operand), y.clone()));
        if self.mode.has_tangents() {
            let terms = active().map(|(position, place)| {
                let tangent = self.tangent(place, within);
                match factor(scalar, position, Mode::Forward) {
                    Factor::One => tangent,
                    Factor::MinusOne => quote!(::core::ops::Neg::neg(#tangent)),
                    Factor::Times(atom) => {
                        let atom = self.atom(atom);
                        quote!(#tangent * #atom)
                    }
                    Factor::Partial { .. } => {
                        let slope = slope(position);
                        quote!(__rt::chain(#tangent, #slope))
                    }
                }
            });
            code.extend(quote!(let mut #t_y = #(#terms)+*;));
        }
        if self.mode == Mode::Second {
            code.extend(partials(
                &|operand| self.with_tangent(operand, within),
                quote!(__rt::Pair::new(#y, #t_y)),
            ));
        }
        for (position, _) in active().filter(|(position, _)| {
            !within
                .fixed_factors
                .contains(&Slot::Partial(result, *position))
        }) {
            let partial = || {
                if scalar.rule == Rule::Multiply {
                    self.with_tangent(&scalar.operands[1 - position], within)
                } else {
                    slope(position)
                }
            };
            code.extend(self.save(Slot::Partial(result, position), partial));
        }
        code.extend(self.link_adjoint(result, &self.own_type(result)));
        code
    }

    fn atom(&self, atom: &Atom) -> TokenStream {
        match atom {
            Atom::Var(var) => self.plain_name(*var),
            Atom::Literal(literal) => literal.clone(),
        }
    }

    fn operand(&self, operand: &Operand) -> TokenStream {
        operand
            .value
            .as_ref()
            .map_or(quote!(), |atom| self.atom(atom))
    }

    fn with_tangent(&self, operand: &Operand, within: Within) -> TokenStream {
        let value = self.operand(operand);
        match &operand.shadow {
            _ if !operand.is_float => value,
            Some(place) => {
                let tangent = self.tangent(place, within);
                quote!(__rt::Pair::new(#value, #tangent))
            }
            None => quote!(__rt::Pair::new(#value, __rt::num_traits::zero())),
        }
    }

    pub(super) fn locate(&self, locate: &Locate) -> TokenStream {
        let (locator, name) = (locate.locator, self.plain_name(locate.locator));
        let find = |side| match &locate.by {
            Locator::Index { base, index, span } => {
                let kind = self.kind(side);
                let rule = quote_spanned!(*span=> (&__rt::refusal::Indexing::<#kind, _, _>::on(&#base, &#index)).__rule());
                quote_spanned!(*span=> __rt::refusal::of_index(#rule.locate(&#base, &#index)).0)
            }
            Locator::Accessor { callee, args, .. } => {
                self.accessor_call(callee, args, &self.kind(side))
            }
        };
        let hold = |locator: TokenStream| {
            if self.vars[locate.locator].mutable {
                quote!(#name = __rt::Some(#locator);)
            } else {
                quote!(let #name = #locator;)
            }
        };
        let side = if self.mode.has_tangents() {
            Side::Tangent
        } else {
            Side::Adjoint
        };
        let (found, lens) = (find(side), format_ident!("lens", span = Span::mixed_site()));
        let pattern = |result: TokenStream| {
            if let Locator::Accessor { .. } = locate.by {
                quote!((#result, #lens))
            } else {
                quote!(#lens)
            }
        };
        let result = if let Locator::Accessor { result, .. } = locate.by {
            self.plain_name(result)
        } else {
            quote!(_)
        };
        let (own, mut held) = (pattern(result), hold(quote!(#lens)));
        if let Locator::Accessor { selector, .. } = locate.by {
            let selector = self.plain_name(selector);
            held = quote!(let #selector = #lens.parameter() + 1; #held);
        }
        if self.mode != Mode::Second {
            let saved = self.save(
                Slot::Locator(locator),
                || quote!(::core::clone::Clone::clone(&#lens)),
            );
            return quote!(let #own = #found; #saved #held);
        }
        // Finding a place changes nothing, so second order can do it once for each kind of shadow.
        let (other, for_adjoints) = (pattern(quote!(_)), find(Side::Adjoint));
        let saved = self.save(
            Slot::Locator(locator),
            || quote!({ let #other = #for_adjoints; #lens }),
        );
        quote!(#saved let #own = #found; #held)
    }

    fn branch(&self, branch: &Branch, within: Within) -> TokenStream {
        let body = |arm: &Arm| {
            let (flag, body) = (
                self.save(Slot::Flag(arm.flag), || quote!(true)),
                self.forward(&arm.block, within),
            );
            quote!(#flag #body)
        };
        let (bodies, binding): (Vec<_>, _) = (
            branch.arms.iter().map(body).collect(),
            self.binding(branch.result),
        );
        match &branch.form {
            Form::Rest => quote!(#(#bodies)*),
            Form::Block(label) => {
                let label = label.iter();
                quote!(#binding = #(#label:)* { #(#bodies)* };)
            }
            Form::Checkpoint(_) => quote!(#binding = { #(#bodies)* };),
            Form::If(condition) => quote!(#binding = if #condition #({ #bodies })else*;),
            Form::Match(scrutinee) => {
                let patterns = branch.arms.iter().map(|arm| &arm.pattern);
                quote!(#binding = match (#scrutinee) { #(#patterns => { #bodies })* };)
            }
            Form::LetElse(binding) => quote!(#binding else { #(#bodies)* };),
        }
    }

    fn save_fixed_factor(&self, repeat: &Loop, slot: Slot) -> Option<TokenStream> {
        let factor = repeat
            .body
            .stmts
            .iter()
            .find_map(|stmt| match (stmt, slot) {
                (Stmt::Scalar(product), Slot::Partial(result, position))
                    if product.result == result =>
                {
                    Some(&product.operands[1 - position])
                }
                _ => None,
            })?;
        self.save(slot, || self.with_tangent(factor, Within::default()))
    }

    fn repeat(&self, repeat: &Loop, is_recorded: bool) -> TokenStream {
        let (label, counter, tape) = (
            &repeat.label,
            self.plain_name(repeat.counter),
            &self.tapes(repeat)[0],
        );
        let start = self.save(Slot::Start(repeat.counter), || quote!(#tape.len()));
        let (kernel, is_loop) = (self.saves.kernel(repeat), true);
        let cut = kernel
            .filter(|_| repeat.is_counted)
            .map(|kernel| (kernel, repeat.counter));
        let fixed_factors = kernel.map_or(&[][..], |kernel| &kernel.fixed_factors);
        let fixed: TokenStream = fixed_factors
            .iter()
            .filter_map(|&slot| self.save_fixed_factor(repeat, slot))
            .collect();
        let is_innermost = !repeat.body.any(|stmt| matches!(stmt, Stmt::Loop(_)));
        let runs_to_end =
            repeat.body.exits().is_empty() && !self.fusions.contains_key(&repeat.counter);
        let is_reserved =
            repeat.is_counted && (cut.is_some() || is_recorded && is_innermost && runs_to_end);
        let (record, recorded) = is_recorded
            .then(|| self.record(repeat, is_reserved))
            .unzip();
        let body = self.forward(
            &repeat.body,
            Within {
                is_loop,
                fixed_factors,
                cut,
            },
        );
        let (report, scope) = self.report_loop(repeat).unzip();
        let body = quote!(#scope #body);
        let may_flush = self
            .fusions
            .get(&repeat.counter)
            .map(|fusion| self.may_flush(fusion))
            .into_iter();
        let start = quote!(#report #start #fixed #(let mut __flushes = #may_flush;)*);
        let flush = self
            .fusions
            .get(&repeat.counter)
            .map(|fusion| self.flush(repeat, fusion));
        let Some((pattern, items)) = &repeat.items else {
            let binding = self.binding(repeat.result);
            return quote!(#start #binding = #label: loop { #record #body #recorded #flush };);
        };
        let copies = kernel
            .filter(|_| is_recorded)
            .map(|kernel| self.copy_columns(repeat, kernel));
        let run = |items: &TokenStream| quote!(#label: for (#counter, #pattern) in ::core::iter::Iterator::enumerate(#items) { #record #body #recorded #flush });
        let iterations = if is_reserved {
            self.with_slices_cut(kernel, items, is_recorded.then_some(tape), run)
        } else {
            run(items)
        };
        quote!(#start #iterations #copies)
    }
}
