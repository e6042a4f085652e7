//! Siblings of entry points that exist only to explain, when called, why they cannot be.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};

use crate::expand::entry::Entry;
use crate::expand::names;
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::Signature;

/// `reason` is the runtime's trait that carries the message. They accept anything, which makes them
/// cheap to compile and leaves that message as the only one.
pub fn stand_ins(signature: &Signature, modes: &[Mode], reason: &str) -> TokenStream {
    let (rt, function, reason) = (
        runtime(),
        names::function(signature),
        format_ident!("{reason}"),
    );
    let (arguments, directions) = (signature.params.len(), signature.differentiated().count());
    let entry_points = [
        ("grad", arguments),
        ("value_and_grad", arguments),
        ("jvp", arguments + directions),
    ];
    let mut stand_ins = TokenStream::new();
    let jacobian = Entry::new(signature)
        .may_have_rows()
        .then_some(("jacobian", arguments));
    for (name, arity) in entry_points.into_iter().chain(jacobian) {
        let inputs: Vec<_> = (0..arity)
            .map(|position| format_ident!("A{position}"))
            .collect();
        let ports = inputs.iter().map(|_| quote!(#rt::Unread));
        let pullback = quote!(#rt::Pullback<(#(#ports,)*), Seed, #rt::NoSweep>);
        for mode in modes {
            let sibling = mode.sibling(&format_ident!("{name}"));
            let (generics, context, results) = match mode {
                Mode::Reverse => (quote!(Seed), quote!(_: #rt::Call<'_>), quote!(#pullback)),
                Mode::Forward => (
                    quote!(Tangent, K, L),
                    quote!(_: #rt::Call<'_, K>, _: L),
                    quote!(Tangent),
                ),
                Mode::Second => (
                    quote!(Tangent, Seed, L),
                    quote!(_: #rt::Call<'_>, _: L),
                    quote!(Tangent, #pullback),
                ),
            };
            // A caller of any of them also calls the first, so one bound gives one message.
            let bound = (*mode == modes[0])
                .then(|| quote!(where for<'__deferred> #function: #rt::entry_points::#reason));
            stand_ins.extend(quote! {
                #[doc(hidden)]
                #[inline]
                pub fn #sibling<#(#inputs,)* R, #generics>(#(_: #inputs,)* #context) -> (R, #results) #bound {
                    #rt::never()
                }
            });
        }
    }
    stand_ins
}
