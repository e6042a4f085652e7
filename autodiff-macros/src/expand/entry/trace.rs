//! `trace`: one gradient, with a recorder listening.

use proc_macro2::TokenStream;
use quote::quote;

use super::Entry;
use crate::expand::ports::single;
use crate::mode::Mode;

impl Entry<'_> {
    pub(super) fn trace(&self) -> TokenStream {
        let (rt, single, signature) = (&self.rt, single(), self.signature);
        let hooks = quote!(#rt::trace::hooks);
        let inputs = (0..signature.params.len()).map(|position| {
            let Some(quantity) = self
                .quantities
                .iter()
                .find(|quantity| quantity.position == position)
            else {
                return quote!(#rt::None);
            };
            let (label, view) = (&quantity.label, quantity.view());
            quote!(#rt::Some((#label, #hooks::Content::of_value(#view))))
        });
        let variables = quote!(parameters: &[], captures: #rt::None, names: &[]);
        let function =
            crate::emit::description(&self.result.label, signature.name.span(), variables);
        let (context, value) = (self.context(), self.result.view());
        let call = self.call_in(Mode::Reverse, &single, None, &quote!(#context.traced()));
        let (shadows, lenders) = (
            self.each(|quantity| quantity.declare_shadow("adjoint", &single)),
            self.lend("adjoint"),
        );
        let adjoints = self.each(|quantity| {
            let (position, adjoint) = (quantity.position, quantity.local("adjoint"));
            quote!(__recording.input_adjoint(#position, &mut #adjoint);)
        });
        let body = quote! {
            let __recording = #hooks::Recording::start(#function, #rt::Vec::from([#(#inputs),*]));
            let __kept: [#rt::Kept<'_>; 0] = [];
            let (__value, __pullback) = #call;
            #shadows
            __pullback.pull(#rt::entry_points::unit(), #lenders, #context.traced());
            #adjoints
            __recording.finish(#value)
        };
        let generics = self.generics(&[single], vec![self.needs_scalar()]);
        self.function(
            "trace",
            &generics,
            quote!(),
            quote!(#rt::trace::Trace),
            body,
        )
    }
}
