//! The `&self` of a trait's method. Its port takes any shadow, so that the trait need not ask for
//! `Self: Differentiable`, and each impl finds its own shadow in it.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::Ident;

use super::ports::{Channel, kinds_of};
use super::sibling::Siblings;
use crate::ir::{Callee, Program, Stmt};
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::Receiver;

impl Siblings {
    /// The ports that the body works with. The first has the receiver's own shadow.
    pub(super) fn own_ports(&self, channel: &Channel) -> Vec<TokenStream> {
        let (rt, mut ports) = (runtime(), self.signature.ports(channel));
        if self.signature.receiver == Receiver::Found {
            ports[0] = quote!(#rt::Value<_>);
        }
        ports
    }

    /// `body` behind the ports of the signature, with its pullback boxed.
    pub(super) fn behind_any_receiver(&self, mode: Mode, body: &TokenStream) -> TokenStream {
        let (rt, signature) = (runtime(), &self.signature);
        let is_found = signature.receiver == Receiver::Found;
        let receiver = &signature.params[0].name;
        let own = |kind: &TokenStream| quote!((&#rt::Probe::of(#receiver)).shadow::<#kind>());
        let others: Vec<_> = (1..signature.params.len())
            .map(Literal::usize_unsuffixed)
            .collect();
        let (tangent_kind, adjoint_kind) = kinds_of(mode);

        let lend = tangent_kind
            .as_ref()
            .filter(|_| is_found)
            .map(own)
            .map(|own| {
                quote! {
                    #rt::pin_port(#own, &__tangent_ports.0);
                    let mut __any = #rt::LentShadow::new(__tangents.0, &#rt::AnyReceiver);
                    let mut __own = #rt::OwnShadow::new(#own, __any.get());
                    let __tangents = (__own.get(), #(__tangents.#others,)*);
                }
            });
        let Some(kind) = adjoint_kind else {
            return quote!(#lend let __results = { #body }; __results);
        };

        let (output, own) = (&signature.output, own(&kind));
        let seed = signature.shadow(output, &kind);
        let tangent = tangent_kind.as_ref().map(|_| quote!(__tangent,));
        let tangent_type = tangent_kind
            .iter()
            .map(|kind| signature.shadow(output, kind));
        let run = quote! {
            let (__value, #tangent __pullback): (#output, #(#tangent_type,)* #rt::Pullback<_, #seed, _>) = { #body };
        };
        if !is_found {
            return quote!(#run (__value, #tangent __pullback.erased()));
        }
        let targets: Vec<_> = others
            .iter()
            .map(|position| format_ident!("__target{position}"))
            .collect();
        quote! {
            let __own_type = #own;
            #rt::pin_port(__own_type, &__ports.0);
            #lend #run
            let (__inner, __sweep) = __pullback.into_parts();
            let __pullback = #rt::Pullback::new(
                (#rt::AnyReceiver, #(__inner.#others,)*),
                move |__seed: #seed, (__any, #(#targets,)*), __call: #rt::Call<'_>| {
                    let mut __own = #rt::OwnShadow::new(__own_type, __any);
                    #rt::sweep_through(&__inner, &__sweep, __seed, (__own.get(), #(#targets,)*), __call);
                },
            );
            (__value, #tangent __pullback.erased())
        }
    }
}

/// The methods that a body calls on its receiver, if it does nothing else with that shadow.
pub fn methods_called(program: &Program) -> Option<Vec<Ident>> {
    let receiver = program.function.params.first()?.var;
    let (mut uses, mut methods) = (0, Vec::new());
    program.function.body.walk(&mut |stmt| {
        uses += stmt
            .places()
            .iter()
            .filter(|place| place.root == receiver)
            .count();
        if let Stmt::Call(call) = stmt
            && let Callee::Method { name, .. } = &call.callee
            && call.args[0]
                .shadow
                .as_ref()
                .is_some_and(|it| it.root == receiver && it.path.is_empty())
        {
            methods.push(name.clone());
        }
    });
    (uses == methods.len()).then_some(methods)
}
