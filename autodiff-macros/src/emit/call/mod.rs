//! Calls to siblings, and to the pullbacks that they return.

mod invocation;
mod lending;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::Ident;

use super::callee::may_be_inert;
use super::{Emitter, Side, tolerance};
use crate::analyse::{Path, Slot};
use crate::ir::{Call, Callee};
use crate::mode::Mode;
use lending::{LentShadows, or_nothing};

impl Emitter<'_> {
    fn inertness(&self, call: &Call) -> Ident {
        self.derived_name("arguments", call.result)
    }

    pub(super) fn declare_inertness(&self, call: &Call) -> Option<TokenStream> {
        let type_token = self.inertness(call);
        (may_be_inert(call) && self.mode == Mode::Reverse && self.path != Path::Listed)
            .then(|| quote!(let #type_token = __rt::TypeToken::new();))
    }

    pub(super) fn call(&self, call: &Call, in_loop: bool) -> TokenStream {
        let slot = Slot::Pullback(call.result);
        let is_local = self.saves.local.contains(&slot);
        if is_local
            && self.mode == Mode::Reverse
            && self.path != Path::Traced
            && (self.vars[call.result].annotation.is_none() || self.path == Path::Listed)
        {
            let (value, mutability) = (
                self.plain_name(call.result),
                self.vars[call.result].mutable.then(|| quote!(mut)),
            );
            let (pullback, invocation) =
                (self.slot_name(slot), self.invocation(call, in_loop, None));
            let link = self.link(call.result, &self.own_type(call.result));
            return quote!(let (#mutability #value, #pullback) = #invocation; #link);
        }
        let declaration = is_local.then(|| self.slot_name(slot)).into_iter();
        let call = self.call_beside_plain(call, in_loop);
        quote!(#(let #declaration;)* #call)
    }

    fn call_beside_plain(&self, call: &Call, in_loop: bool) -> TokenStream {
        let (span, result, binding) = (call.span, call.result, self.binding(call.result));
        let (value, tangent, pullback) = ["value", "tangent", "pullback"]
            .map(|name| format_ident!("{name}", span = Span::mixed_site()))
            .into();
        let lent_shadows = self
            .mode
            .has_tangents()
            .then(|| self.lent_shadows(Side::Tangent, call));
        let (own_tangent, keep_tangent) = self
            .mode
            .has_tangents()
            .then(|| {
                let name = self.shadow_name(Side::Tangent, result);
                let ty = self.number_type(Side::Tangent, result).into_iter();
                (
                    quote!(let mut #name #(: #ty)* = __rt::Shadow::zero();),
                    quote!(#name = #tangent;),
                )
            })
            .unzip();
        let results = [
            Some(&value),
            self.mode.has_tangents().then_some(&tangent),
            self.mode.has_pullback().then_some(&pullback),
        ];
        let (results, keep_pullback) = (
            results.iter().flatten(),
            self.save(Slot::Pullback(result), || quote!(#pullback))
                .or_else(|| {
                    let seed = self.zero_adjoint(result);
                    (self.mode.has_pullback() && self.path != Path::Listed)
                        .then(|| quote!(#pullback.discard(|| #seed);))
                }),
        );
        let (before, after) = lent_shadows
            .as_ref()
            .map(|lent_shadows| (&lent_shadows.before, &lent_shadows.after))
            .unzip();
        let invocation = self.invocation(
            call,
            in_loop,
            lent_shadows
                .as_ref()
                .map(|lent_shadows| &lent_shadows.lenders),
        );
        let report = self.report_ports(call, &pullback);
        let ruled = quote_spanned! {span=>
            {
                #before
                let (#(#results),*) = #invocation;
                #after #report #keep_tangent #keep_pullback #value
            }
        };
        let link = self.link(result, &self.own_type(result));
        if let Some((preamble, plain)) = self.confirmation_of_names(call) {
            return quote!(#own_tangent #preamble #binding = if false { loop {} #plain } else #ruled; #link);
        }
        let Some((preamble, plain)) = self.plain_call(call).filter(|_| self.path != Path::Listed)
        else {
            return quote!(#own_tangent #binding = #ruled; #link);
        };
        let is_inert = if !may_be_inert(call) {
            quote!(false)
        } else if self.mode == Mode::Reverse {
            let type_token = self.inertness(call);
            quote!(#type_token.is_inert())
        } else {
            let shadows = call
                .args
                .iter()
                .flat_map(|arg| &arg.shadow)
                .map(|place| self.borrow(Side::Tangent, place, span));
            quote!(true #(&& __rt::inert(#shadows))*)
        };
        let plain = match call.gives_items {
            true => quote_spanned!(span=> __rt::computed_ahead(#plain)),
            false => self.reading_no_text(call, plain),
        };
        let is_inert = tolerance::or_has_no_twin(call, is_inert);
        quote!(#own_tangent #preamble #binding = if #is_inert { #plain } else #ruled; #link)
    }

    /// The call as the user wrote it. Even where it never runs, it tells rustc the types, and a
    /// free function's sibling checks that it is this one's.
    fn plain_call(&self, call: &Call) -> Option<(TokenStream, TokenStream)> {
        let (span, args) = (call.span, call.plain_arguments()?);
        Some(match &call.callee {
            Callee::Function(path) => (
                quote_spanned!(span=> let __callee = #path;),
                quote_spanned!(span=> __callee(#(#args),*)),
            ),
            Callee::Associated(path) => (quote!(), quote_spanned!(span=> #path(#(#args),*))),
            Callee::Method {
                name, turbofish, ..
            } if may_be_inert(call) => {
                let (receiver, args) = (args[0], &args[1..]);
                (
                    quote!(),
                    quote_spanned!(span=> #receiver.#name #turbofish(#(#args),*)),
                )
            }
            _ => return None,
        })
    }

    /// The transpose of a call.
    pub(super) fn pull(&self, call: &Call) -> TokenStream {
        let (
            span,
            LentShadows {
                before,
                lenders,
                after,
            },
        ) = (call.span, self.lent_shadows(Side::Adjoint, call));
        let (slot, seed) = (
            self.slot_name(Slot::Pullback(call.result)),
            self.shadow_name(Side::Adjoint, call.result),
        );
        let captures = match &call.callee {
            Callee::Closure(_, place) => Some(self.borrow(Side::Adjoint, place, span)),
            _ => None,
        };
        let (kept, type_token) = (self.kept(Side::Adjoint, call), self.inertness(call));
        let lenders = if self.declare_inertness(call).is_some() {
            quote_spanned!(span=> __rt::with_type_token(#type_token, #lenders))
        } else {
            lenders
        };
        let is_option = self.is_option(Slot::Pullback(call.result));
        let pullback = if is_option {
            quote_spanned!(span=> __pullback)
        } else {
            quote_spanned!(span=> &#slot)
        };
        let pull = match (captures, kept) {
            (None, None) if self.path != Path::Traced => {
                quote_spanned!(span=> __rt::Pullback::back(#pullback, #seed, #lenders);)
            }
            (captures, kept) => {
                let ((captures, kept), traced) = (or_nothing(captures, kept), self.traced());
                quote_spanned!(span=> __rt::Pullback::pull(#pullback, #seed, #lenders, __rt::Call::new(#captures, #kept) #traced);)
            }
        };
        match (is_option, before.is_empty()) {
            (true, _) => {
                quote_spanned!(span=> if let __rt::Some(__pullback) = &#slot { #before #pull #after })
            }
            (false, true) => pull,
            (false, false) => quote!({ #before #pull #after }),
        }
    }
}
