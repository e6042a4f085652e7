//! A sibling that exists only to explain, when it is called, why it cannot be.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::Ident;

use crate::library_path::runtime;
use crate::mode::Mode;

/// `reason` is the runtime's trait that carries the message. It accepts anything, which makes it cheap
/// to compile and leaves that message as the only one.
pub fn stand_in(name: &Ident, arity: usize, mode: Mode, reason: Option<&str>) -> TokenStream {
    let (rt, reason) = (
        runtime(),
        reason.map(|name| format_ident!("{name}")).into_iter(),
    );
    let inputs = Vec::from_iter((0..arity).map(|position| format_ident!("A{position}")));
    let ports = inputs.iter().map(|_| quote!(#rt::Unread));
    let pullback = quote!(#rt::Pullback<(#(#ports,)*), Seed, #rt::NoSweep>);
    let (generics, context, results) = match mode {
        Mode::Reverse => (quote!(Seed), quote!(_: #rt::Call<'_>), pullback),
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
    quote! {
        fn #name<#(#inputs,)* R, #generics>(#(_: #inputs,)* #context) -> (R, #results)
        where #(for<'__deferred> Self: #rt::entry_points::#reason)*
        {
            #rt::never()
        }
    }
}
