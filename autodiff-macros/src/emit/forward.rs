//! The forward sweep: the user's code, the tangents if the mode has them, and the saves if it has a pullback.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::products::{scaled, table_row};
use super::{Emitter, Side};
use crate::analyse::{Factor, Kernel, Path, Slot, factor};
use crate::ir::{
    Arm, Atom, Block, Branch, Fetch, Flow, FlowKind, Form, Locate, Locator, Operand, Plain, Scalar,
    ScalarOp, ShadowType, Stmt, VarId,
};
use crate::mode::Mode;

/// The loop that a statement is in.
#[derive(Clone, Copy, Default)]
pub struct Within<'k> {
    pub is_loop: bool,
    pub fixed_factors: &'k [Slot],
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
        self.steps(block, within).into_iter().collect()
    }

    /// The code of each statement, and then the tail.
    pub(super) fn steps(&self, block: &Block, within: Within) -> Vec<TokenStream> {
        let mut steps = Vec::new();
        for (position, stmt) in block.stmts.iter().enumerate() {
            let defined = stmt.defines();
            if !defined
                .iter()
                .any(|var| self.single_uses.values.contains_key(var))
            {
                steps.push(self.reported(
                    &block.stmts,
                    position,
                    self.forward_statement(stmt, within),
                ));
                steps.extend(defined.into_iter().map(|var| self.save_variable(var)));
            }
        }
        let last = block
            .stmts
            .iter()
            .rev()
            .find_map(|stmt| stmt.defines().pop());
        steps.push(self.in_place_of(last, &block.tail));
        steps
    }

    /// The code of a temporary that has no variable.
    fn written_out(&self, var: VarId) -> Option<TokenStream> {
        let code = match self.single_uses.values.get(&var)? {
            Stmt::Scalar(scalar) => self.arithmetic(scalar),
            Stmt::Plain(plain) => plain.code.clone(),
            _ => return None,
        };
        Some(quote_spanned!(self.vars[var].name.span()=> (#code)))
    }

    /// `code`, which may be the name of `temporary`.
    fn in_place_of(&self, temporary: Option<VarId>, code: &TokenStream) -> TokenStream {
        let temporary = temporary.filter(|var| {
            self.single_uses.values.contains_key(var) && self.vars[*var].name == code.to_string()
        });
        temporary
            .and_then(|var| self.written_out(var))
            .unwrap_or_else(|| code.clone())
    }

    fn arithmetic(&self, scalar: &Scalar) -> TokenStream {
        let codes: Vec<_> = scalar
            .operands
            .iter()
            .map(|operand| self.written_out(operand.temporary?))
            .collect();
        if codes.iter().all(Option::is_none) {
            return scalar.code.clone();
        }
        let code = |position: usize| {
            codes[position]
                .as_ref()
                .unwrap_or(&scalar.operands[position].code)
        };
        let (span, first, last) = (scalar.span, code(0), code(codes.len() - 1));
        match scalar.rule {
            ScalarOp::Add => quote_spanned!(span=> #first + #last),
            ScalarOp::Subtract => quote_spanned!(span=> #first - #last),
            ScalarOp::Negate => quote_spanned!(span=> -#first),
            ScalarOp::Multiply => quote_spanned!(span=> #first * #last),
            ScalarOp::Table(_) => unreachable!("a rule of the table reads all its operands"),
        }
    }

    fn plain(&self, plain: &Plain) -> TokenStream {
        if let Some(right) = plain.temporary.and_then(|var| self.written_out(var)) {
            let tokens: Vec<_> = plain.code.clone().into_iter().collect();
            let (left, end) = (&tokens[..tokens.len() - 2], tokens.last());
            return quote!(#(#left)* #right #end);
        }
        let code = &plain.code;
        match plain.result {
            Some(var) => {
                let binding = self.binding(var);
                quote!(#binding = #code;)
            }
            None => code.clone(),
        }
    }

    fn forward_statement(&self, stmt: &Stmt, within: Within) -> TokenStream {
        match stmt {
            Stmt::Plain(plain) => self.plain(plain),
            Stmt::Declare(var, ty) => self.declare(*var, ty.as_ref()),
            Stmt::Link(var, ty) => self.link(*var, ty),
            Stmt::Flow(flow) if self.mode.has_tangents() => self.flow_tangent(flow, within),
            Stmt::Flow(_) => quote!(),
            Stmt::Fetch(fetch) => self.fetch(fetch, within),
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
        let (name, type_token) = (
            self.shadow_name(Side::Tangent, var),
            self.type_token(Side::Tangent, var),
        );
        let tangent =
            self.mode
                .has_tangents()
                .then(|| match (self.number_type(Side::Tangent, var), ty) {
                    (Some(ty), _) => quote!(let mut #name: #ty = __rt::Shadow::zero();),
                    (None, ty) => {
                        let ty = ty.map_or(quote!(__rt::TypeToken::new()), |ty| {
                            self.shadow_type(Side::Tangent, ty)
                        });
                        quote!(let #type_token = #ty; let mut #name = #type_token.zero();)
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
        let is_needed = self.mode.has_pullback() && self.path != Path::Listed;
        (is_needed && self.number_type(Side::Adjoint, var).is_none()).then(|| {
            let (type_token, ty) = (
                self.type_token(Side::Adjoint, var),
                self.shadow_type(Side::Adjoint, ty),
            );
            quote!(__rt::same(#type_token, #ty);)
        })
    }

    fn fetch(&self, fetch: &Fetch, within: Within) -> TokenStream {
        let (is_due, flag) = (
            self.plain_name(fetch.is_due),
            self.save(Slot::Flag(fetch.flag), || quote!(true)),
        );
        let copy = self
            .mode
            .has_tangents()
            .then(|| self.flow_tangent(&fetch.flow, within));
        quote!(if #is_due { #is_due = false; #flag #copy })
    }

    fn flow_tangent(&self, flow: &Flow, within: Within) -> TokenStream {
        if let Some(code) = self.narrowing(Side::Tangent, flow) {
            return code;
        }
        let (span, to) = (flow.span, self.borrow(Side::Tangent, &flow.to, flow.span));
        let Some(from) = &flow.from else {
            if within.cut.is_some() {
                let element = self.tangent(&flow.to, within);
                return quote!(__rt::clear(&mut #element););
            }
            return quote_spanned!(span=> __rt::clear(#to););
        };
        if flow.kind != FlowKind::Convert
            && from.ty(self.vars).is_float()
            && flow.to.ty(self.vars).is_float()
        {
            let is_apart = !from.shares_root(&flow.to);
            let (to, from) = (self.tangent(&flow.to, within), self.tangent(from, within));
            return match flow.kind {
                FlowKind::Add if is_apart => quote!(#to += #from;),
                FlowKind::Subtract if is_apart => quote!(#to -= #from;),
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
                quote_spanned!(span=> unchecked::set),
            ),
            FlowKind::Move => (
                quote_spanned!(span=> __rt::take(#from)),
                quote_spanned!(span=> unchecked::set),
            ),
            FlowKind::Convert => (
                quote_spanned!(span=> __rt::read(#from)),
                quote_spanned!(span=> set_converted),
            ),
            FlowKind::Add => (
                quote_spanned!(span=> __rt::read(#from)),
                quote_spanned!(span=> unchecked::add_tangent),
            ),
            FlowKind::Subtract => (
                quote_spanned!(span=> ::core::ops::Neg::neg(__rt::read(#from))),
                quote_spanned!(span=> unchecked::add_tangent),
            ),
            FlowKind::Point => unreachable!("pointers have been followed"),
        };
        quote_spanned!(span=> { let __tangent = #fetch; __rt::#store(#to, __tangent); })
    }

    fn scalar(&self, scalar: &Scalar, within: Within) -> TokenStream {
        let (result, code, binding) = (
            scalar.result,
            self.arithmetic(scalar),
            self.binding(scalar.result),
        );
        if !self.mode.has_tangents() {
            let (slopes, link) = (
                self.save_slopes(scalar),
                self.link_adjoint(result, &self.own_type(result)),
            );
            return quote!(#binding = #code; #slopes #link);
        }
        let slopes = self.derived_name("slopes", result);
        let partials = |lift: &dyn Fn(&Operand) -> TokenStream, y: TokenStream| match &scalar.rule {
            ScalarOp::Table(rule) => {
                let (row, operands) = (
                    table_row(rule, &scalar.operands),
                    scalar.operands.iter().map(lift),
                );
                Some(quote!(let #slopes = #row(#(#operands,)* #y);))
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
        let terms = scalar.active_operands().map(|(position, place)| {
            let tangent = self.tangent(place, within);
            match factor(scalar, position, Mode::Forward) {
                Factor::One => tangent,
                Factor::MinusOne => quote!(::core::ops::Neg::neg(#tangent)),
                factor @ Factor::Times(atom) => scaled(&tangent, &self.atom(atom), &factor),
                factor @ Factor::Partial { .. } => scaled(&tangent, &slope(position), &factor),
            }
        });
        code.extend(quote!(let mut #t_y = #(#terms)+*;));
        if self.mode == Mode::Second {
            code.extend(partials(
                &|operand| self.with_tangent(operand, within),
                quote!(__rt::Pair::new(#y, #t_y)),
            ));
        }
        for (position, _) in scalar.active_operands().filter(|(position, _)| {
            !within
                .fixed_factors
                .contains(&Slot::Partial(result, *position))
        }) {
            let partial = || {
                if scalar.rule == ScalarOp::Multiply {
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

    /// In reverse mode, saves those partial derivatives from the table that the backward sweep needs.
    fn save_slopes(&self, scalar: &Scalar) -> Option<TokenStream> {
        let ScalarOp::Table(rule) = &scalar.rule else {
            return None;
        };
        let floats = scalar
            .operands
            .iter()
            .filter(|operand| operand.is_float)
            .count();
        let slots = (0..floats).map(|position| {
            Some(Slot::Partial(scalar.result, position)).filter(|&slot| self.saves.needs(slot))
        });
        let declaration = self
            .is_declared_by_saving(slots.clone().flatten().next()?)
            .then(|| quote!(let));
        let targets = slots.map(|slot| slot.map_or(quote!(_), |slot| self.slot_target(slot)));
        let (operands, y) = (
            scalar.operands.iter().map(|operand| self.operand(operand)),
            self.plain_name(scalar.result),
        );
        let row = table_row(rule, &scalar.operands);
        Some(quote!(#declaration (#(#targets,)*) = #row(#(#operands,)* #y);))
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

    pub(super) fn with_tangent(&self, operand: &Operand, within: Within) -> TokenStream {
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
            Locator::View(view) => self.ask_for_view(view, side),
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
        let pattern = |result: TokenStream| match locate.by {
            Locator::Index { .. } => quote!(#lens),
            _ => quote!((#result, #lens)),
        };
        let result = match &locate.by {
            Locator::Accessor { result, .. } => self.plain_name(*result),
            Locator::View(view) => self.plain_name(view.found),
            Locator::Index { .. } => quote!(_),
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
        let (bodies, assignment): (Vec<_>, _) = (
            branch.arms.iter().map(body).collect(),
            self.assignment(branch.result),
        );
        match &branch.form {
            Form::Rest => quote!(#(#bodies)*),
            Form::Fetched => quote!(),
            Form::Block(label) => {
                let label = label.iter();
                quote!(#assignment #(#label:)* { #(#bodies)* };)
            }
            Form::Checkpoint(_) => quote!(#assignment { #(#bodies)* };),
            Form::If(condition) => {
                let latest = self.single_uses.values.range(..branch.result).next_back();
                let condition = self.in_place_of(latest.map(|(&var, _)| var), condition);
                quote!(#assignment if #condition #({ #bodies })else*;)
            }
            Form::Match(scrutinee) => {
                let patterns = branch.arms.iter().map(|arm| &arm.pattern);
                quote!(#assignment match (#scrutinee) { #(#patterns => { #bodies })* };)
            }
            Form::LetElse(binding) => quote!(#binding else { #(#bodies)* };),
        }
    }
}
