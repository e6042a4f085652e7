//! Calls in a body whose constants are differentiated only in case a nested derivative needs them.
//! Where such a derivative cannot go on, the call notes that in `__lost`, and still compiles.

use proc_macro2::TokenStream;
use quote::quote;

use super::Side;
use super::callee::{import_twin, libm_rule};
use crate::ir::{Call, Callee};

pub fn lender(call: &Call, side: Side, lender: TokenStream) -> TokenStream {
    if !call.tolerant || matches!(call.callee, Callee::Operator(_) | Callee::Closure(..)) {
        return lender;
    }
    let lost = if side == Side::Tangent {
        quote!(__lost)
    } else {
        quote!(::core::option::Option::None)
    };
    quote!(&mut __rt::confirm::Tolerant::new(#lender, #lost))
}

/// Extends the condition for running the plain function: it also runs if it has no twin.
pub fn or_has_no_twin(call: &Call, is_inert: TokenStream) -> TokenStream {
    let (true, Callee::Function(path)) = (call.tolerant, &call.callee) else {
        return is_inert;
    };
    let import = import_twin(path);
    let mut has_no_twin = quote!({
        use __rt::{Plain0 as __twin, confirm::NotPlain as _};
        { #import __twin::IS_PLAIN }
    });
    if let Some(is_namesake) = libm_rule(call, None) {
        has_no_twin = quote!(__rt::if_libm!({ #is_namesake } else { #has_no_twin }));
    }
    quote!(#is_inert || #has_no_twin && { __rt::confirm::note_loss(__lost); true })
}
