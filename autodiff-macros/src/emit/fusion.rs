//! The code of a [`Fusion`]: iterations that run backward as soon as they have run forward.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::Ident;

use super::{Emitter, Side};
use crate::analyse::{Condition, Fusion};
use crate::ir::{Loop, VarId};

impl Emitter<'_> {
    pub(super) fn finished_count(&self, counter: VarId) -> Ident {
        self.derived_name("finished", counter)
    }

    /// The gradient of the sum so far, by one of its inputs.
    fn partial_sum(&self, counter: VarId, input: VarId) -> Ident {
        self.derived_name(&self.derived_name("sum", counter).to_string(), input)
    }

    /// A zero of the type of the adjoint of `var`.
    pub(super) fn zero_adjoint(&self, var: VarId) -> TokenStream {
        let type_token = self.type_token(Side::Adjoint, var);
        match (self.position_of(var), self.number_type(Side::Adjoint, var)) {
            (Some(position), _) => quote!(__rt::port_type(&__ports.#position).zero()),
            (None, Some(ty)) => quote!(<#ty as __rt::Shadow>::zero()),
            (None, None) => quote!(#type_token.zero()),
        }
    }

    pub(super) fn declare_fusion(&self, counter: VarId, fusion: &Fusion) -> TokenStream {
        let finished = self.finished_count(counter);
        let sums = fusion
            .inputs
            .iter()
            .map(|&input| self.partial_sum(counter, input));
        let zeros = fusion.inputs.iter().map(|&input| self.zero_adjoint(input));
        quote!(let mut #finished = 0usize; #(let mut #sums = #zeros;)*)
    }

    fn rebind(&self, var: VarId, adjoint: TokenStream) -> TokenStream {
        let (name, borrow) = (
            self.shadow_name(Side::Adjoint, var),
            self.position_of(var).map(|_| quote!(&mut)),
        );
        quote!(let mut #name = #borrow #adjoint;)
    }

    /// Whether iterations can be finished early. A gradient as large as the inputs pays off only in a
    /// call that runs once.
    pub(super) fn may_flush(&self, fusion: &Fusion) -> TokenStream {
        let conditions = fusion.scratch.iter().filter_map(|(var, condition)| {
            let (name, type_token) = (self.plain_name(*var), self.type_token(Side::Adjoint, *var));
            Some(match condition.as_ref()? {
                Condition::Inert => quote!(#type_token.is_inert()),
                Condition::NoLongerThan(end) => {
                    let end = end.code(self.vars, Span::call_site());
                    quote!(#name.len() <= (#end) as usize)
                }
            })
        });
        quote!(__depth.is_outermost() #(&& #conditions)*)
    }

    /// At the end of an iteration: finishes those on the tape.
    pub(super) fn flush(&self, repeat: &Loop, fusion: &Fusion) -> TokenStream {
        let may_flush = self.may_flush(fusion);
        let (mut setup, mut finish) = (TokenStream::new(), TokenStream::new());
        for &input in &fusion.inputs {
            let sum = self.partial_sum(repeat.counter, input);
            if let Some(position) = self.position_of(input) {
                let name = self.shadow_name(Side::Adjoint, input);
                setup.extend(quote!(let mut #name = __rt::LentShadow::new(&mut #sum, &__ports.#position); let #name = #name.get();));
                continue;
            }
            setup.extend(self.rebind(input, quote!(__rt::take(&mut #sum))));
            let adjoint = self.borrow(Side::Adjoint, &input.into(), Span::call_site());
            finish.extend(quote!(#sum = __rt::take(#adjoint);));
        }
        setup.extend(
            fusion
                .scratch
                .iter()
                .map(|(var, _)| self.rebind(*var, self.zero_adjoint(*var))),
        );
        let zero = self.zero_adjoint(fusion.total);
        setup.extend(self.rebind(fusion.total, quote!(__rt::unit_seed(#zero))));
        let (tape, inner, finished) = (
            &self.tapes(repeat)[0],
            self.tapes_within(&repeat.body),
            self.finished_count(repeat.counter),
        );
        let (cursors, iterations) = (
            self.cursors(&repeat.body),
            self.iterations_adjoint(repeat, quote!(&#tape[..])),
        );
        quote! {
            __flushes &= #may_flush;
            if __flushes {
                { #setup #cursors #iterations #finish }
                #finished += #tape.len();
                #tape.clear();
                #(#inner.clear();)*
            }
        }
    }

    /// In the backward sweep: adds what the finished iterations contribute.
    pub(super) fn add_finished(&self, repeat: &Loop, fusion: &Fusion) -> TokenStream {
        let span = Span::call_site();
        let (seed, finished) = (
            self.number(Side::Adjoint, &fusion.total.into(), span),
            self.finished_count(repeat.counter),
        );
        let sums = fusion
            .inputs
            .iter()
            .map(|&input| self.partial_sum(repeat.counter, input));
        let targets = fusion
            .inputs
            .iter()
            .map(|&input| self.borrow(Side::Adjoint, &input.into(), span));
        quote!(if #finished > 0 { #(__rt::add_scaled(#targets, &#sums, #seed);)* })
    }
}
