//! The entry points that need a scalar result, where only rustc can tell whether it is one or may be a failure.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Type, WherePredicate, parse_quote};

use super::Entry;
use crate::signature::types;

impl Entry<'_> {
    /// Whether the result may be an `Option` or a `Result`, under any name.
    pub(super) fn may_fail(&self) -> bool {
        let output = types::bare(&self.signature.output);
        matches!(output, Type::Path(_))
            && !self.signature.is_float(output)
            && types::element(output).is_none()
    }

    pub(super) fn needs_loss(&self) -> WherePredicate {
        let (rt, output) = (&self.rt, &self.signature.output);
        match self.may_fail() {
            true => parse_quote!(for<'__deferred> #output: #rt::entry_points::Loss),
            false => self.needs_scalar(),
        }
    }

    fn loss(&self) -> TokenStream {
        let (rt, output) = (&self.rt, &self.signature.output);
        quote!(<#output as #rt::entry_points::Loss>)
    }

    /// The type of the scalar in the result.
    pub(super) fn scalar_type(&self) -> TokenStream {
        let (loss, output) = (self.loss(), &self.signature.output);
        if self.may_fail() {
            quote!(#loss::Value)
        } else {
            quote!(#output)
        }
    }

    /// `ty`, or the function's failure.
    pub(super) fn type_or_failure(&self, ty: TokenStream) -> TokenStream {
        let loss = self.loss();
        if self.may_fail() {
            quote!(#loss::With<#ty>)
        } else {
            ty
        }
    }

    /// `success`, in which `__value` is the scalar, or the failure that `__value` is.
    pub fn or_failure(&self, success: TokenStream) -> TokenStream {
        let loss = self.loss();
        match self.may_fail() {
            true => quote!(#loss::with(__value, |__value| #success)),
            false => success,
        }
    }

    /// Runs `__pullback` and then `after`, unless `__value` is a failure.
    pub(super) fn pull_loss(
        &self,
        kind: &TokenStream,
        lenders: &TokenStream,
        after: &TokenStream,
    ) -> TokenStream {
        let (rt, context) = (&self.rt, self.context());
        if !self.may_fail() {
            return quote!(__pullback.pull(#rt::entry_points::unit(), #lenders, #context); #after);
        }
        let (result, zero) = (self.result.owned_type(), self.result.zero_gradient());
        quote! {
            if let #rt::Some(__seed) = #rt::entry_points::seed::<#result, #kind>(#zero) {
                __pullback.pull(__seed, #lenders, #context);
                #after
            }
        }
    }
}
