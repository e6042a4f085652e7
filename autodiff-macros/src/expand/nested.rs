//! Siblings for the entry points `grad`, `value_and_grad`, `jvp` and `jacobian`, so that differentiated
//! code can call them. All are built on one private function, `__run`, which runs the second-order
//! sibling along a direction; the runtime does the linear algebra.

mod gradient;
mod jacobian;
mod jvp;
mod reach;
mod refusals;
mod widen;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Block, Type, WherePredicate, parse_quote};

use super::entry::quantity::{Quantity, inputs_type, nested_pairs};
use super::entry::{Entry, bare_or_tuple};
use super::ports::{any_kind, dual, single};
use super::sibling::Siblings;
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{Param, Signature, value_params};

pub use widen::open_to_callers;

/// `body` is the function's, unless its derivatives come from a rule. The types that the
/// siblings leave uncertain are noted in `signature`.
pub fn siblings(signature: &mut Signature, body: Option<&Block>) -> TokenStream {
    if !signature.second_order || signature.differentiated().next().is_none() {
        return TokenStream::new();
    }
    if !signature.params.iter().all(Param::is_repeatable) {
        return refusals::stand_ins(signature, &Mode::ALL, "Repeatable");
    }

    let wide = widen::widen(signature, body);
    signature.uncertain.clone_from(&wide.signature.uncertain);
    let nested = Nested {
        inner: Entry::new(signature),
        outer: Entry::new(&wide.signature),
        at_risk: &wide.at_risk,
        rt: runtime(),
    };
    let mut members = nested.run(wide.sibling.as_ref().map_or("__second", |_| widen::SIBLING));
    members.extend(wide.sibling.clone());
    members.extend([
        nested.gradient(true),
        nested.gradient(false),
        nested.jvp(),
        nested.jacobian(),
    ]);
    members.extend(refusals::stand_ins(
        signature,
        &[Mode::Second],
        "ThirdOrder",
    ));
    members
}

struct Nested<'a> {
    /// The parameters that the entry point differentiates.
    inner: Entry<'a>,
    /// The parameters that its caller's derivative flows through, which include the former.
    outer: Entry<'a>,
    /// Those of the latter whose derivative a run may lose, and then says so in `__lost`.
    at_risk: &'a [usize],
    rt: TokenStream,
}

impl<'a> Nested<'a> {
    /// The runtime's `A, R`.
    fn types(&self) -> TokenStream {
        let (inputs, result) = (
            inputs_type(&self.outer.quantities),
            self.outer.result.owned_type(),
        );
        quote!(#inputs, #result)
    }

    fn needs(&self) -> Vec<WherePredicate> {
        let signature = self.outer.signature;
        let mut needs = super::bounds::predicates(signature, &[single(), dual()]);
        needs.extend(
            signature
                .type_params()
                .map(|name| -> WherePredicate { parse_quote!(#name: 'static) }),
        );
        needs
    }

    fn run(&self, sibling: &str) -> TokenStream {
        let Self { outer, rt, .. } = self;
        let (signature, single, types) = (outer.signature, single(), self.types());
        let generics = outer.generics(&[], self.needs());
        let (where_clause, explicit) = (&generics.where_clause, value_params(&generics));
        let inputs = inputs_type(&outer.quantities);
        let (names, written): (Vec<_>, Vec<_>) =
            signature.params.iter().map(|p| (&p.name, &p.ty)).unzip();
        let (output, zeros) = (
            &signature.output,
            nested_pairs(&outer.quantities, Quantity::zero_gradient),
        );
        let (shadows, lenders) = outer.borrowed_shadows("shadow");
        let (sibling, result_zero) = (format_ident!("{sibling}"), outer.result.zero_gradient());
        let context = quote!(#rt::Call::new(#rt::nothing(), &[]));
        let unkept = names.iter().map(|_| quote!(#rt::Kept::NONE));
        quote! {
            fn __run #generics(
                #(#names: #written,)*
                #shadows: &mut <#inputs as #rt::entry_points::Inputs>::Shadows<#single>,
                __lost: &#rt::confirm::Loss,
            ) -> (#output, #rt::entry_points::Run<#types>) #where_clause {
                let __inputs = #zeros;
                let (__value, __pushed, __pullback) = Self::#sibling::<#(#explicit),*>(
                    #(#names,)*
                    #rt::Call::new(#rt::nothing(), &[#(#unkept,)* #rt::Kept::of(__lost)]).repeated(),
                    #lenders,
                );
                let __pullback = __pullback.erased();
                let __run = #rt::entry_points::Run::<#types> {
                    inputs: __inputs,
                    output: #result_zero,
                    floats: #rt::flatten(&__value),
                    pushed: __pushed,
                    pull: #rt::alloc::boxed::Box::new(move |__seed, #shadows| __pullback.pull(__seed, #lenders, #context)),
                };
                (__value, __run)
            }
        }
    }

    /// Calls `__run` along `direction`, on clones of the arguments unless this is the only run.
    fn call_run(&self, direction: &TokenStream, is_repeated: bool) -> TokenStream {
        let signature = self.outer.signature;
        let explicit = value_params(&signature.generics);
        let arguments = signature
            .params
            .iter()
            .map(|Param { name, .. }| match is_repeated {
                true => quote!(::core::clone::Clone::clone(&#name)),
                false => quote!(#name),
            });
        quote!(Self::__run::<#(#explicit),*>(#(#arguments,)* #direction, &__lost))
    }

    /// The shell of the siblings of the entry point `name`, which takes the arguments and `extra`.
    fn shell(
        &self,
        name: &str,
        extra: Vec<Param>,
        output: Type,
        needs: Vec<WherePredicate>,
    ) -> Siblings {
        let mut signature = self.outer.signature.clone();
        signature.params.extend(extra);
        signature.output = output;
        signature.erase = true;
        // An entry point has gradients, so it needs the type of each sequence.
        signature.only_iterated.clear();
        signature
            .generics
            .make_where_clause()
            .predicates
            .extend(self.needs().into_iter().chain(needs));
        signature.name = format_ident!("{name}");
        let mut siblings = Siblings::new(signature, &[], parse_quote!(pub));
        siblings.is_suffixed = true;
        siblings.guard = quote!(let __lost = __rt::confirm::Loss::default(); let __location = __call.location(););
        siblings
    }

    /// Nested pairs over the outer quantities: `item` for the inner ones, and `other` for the rest.
    fn spread(
        &self,
        item: impl Fn(&Quantity<'a>) -> TokenStream,
        other: impl Fn(&Quantity<'a>) -> TokenStream,
    ) -> TokenStream {
        nested_pairs(&self.outer.quantities, |quantity| {
            let is_inner = self
                .inner
                .quantities
                .iter()
                .any(|inner| inner.position == quantity.position);
            if is_inner {
                item(quantity)
            } else {
                other(quantity)
            }
        })
    }

    /// The inner quantities' `purpose` as outer shadows.
    fn spread_shadows(&self, item: impl Fn(&Quantity<'a>) -> TokenStream) -> TokenStream {
        let rt = &self.rt;
        self.spread(item, |_| quote!(#rt::Shadow::zero()))
    }

    /// An outer gradient with ones for the inner quantities.
    fn selected(&self) -> TokenStream {
        let rt = &self.rt;
        let ones = |quantity: &Quantity| {
            let zero = quantity.zero_gradient();
            quote!(#rt::entry_points::ones(#zero))
        };
        self.spread(ones, Quantity::zero_gradient)
    }

    fn outer_locals(&self, purpose: &str) -> TokenStream {
        nested_pairs(&self.outer.quantities, |quantity| quantity.local(purpose))
    }

    fn inner_locals(&self, purpose: &str) -> TokenStream {
        bare_or_tuple(
            self.inner
                .quantities
                .iter()
                .map(|quantity| quantity.local(purpose)),
        )
    }

    /// `check` for each parameter at risk, given the panic that says that its derivative was lost.
    fn for_each_at_risk(
        &self,
        check: impl Fn(&Quantity<'a>, TokenStream) -> TokenStream,
    ) -> TokenStream {
        let (rt, function) = (&self.rt, self.inner.signature.name.to_string());
        let at_risk = self
            .outer
            .quantities
            .iter()
            .filter(|quantity| self.at_risk.contains(&quantity.position));
        let check = |quantity: &Quantity<'a>| {
            let label = &quantity.label;
            check(
                quantity,
                quote!(#rt::confirm::lost_derivative(__location, #function, #label)),
            )
        };
        at_risk.map(check).collect()
    }

    /// A pullback that takes `seed` and `targets`, and whose `body` finds each outer quantity's `adjoint`.
    fn pullback(&self, seed: TokenStream, targets: TokenStream, body: TokenStream) -> TokenStream {
        let rt = &self.rt;
        let checks = self.for_each_at_risk(
            |Quantity { position, .. }, fail| quote!(if __lost && __call.wants(#position) { #fail }),
        );
        let additions = self.outer.each(|quantity| {
            let (target, adjoint) = (quantity.local("target"), quantity.local("adjoint"));
            quote!(#rt::add(#target, #adjoint);)
        });
        quote! {
            let __lost = __lost.get();
            let __pullback = #rt::Pullback::new(__ports, move |#seed, #targets, __call: #rt::Call<'_>| { #checks #body #additions });
        }
    }

    /// What goes before the run, which uses up the tangents, and what goes after it.
    fn check_tangents(&self) -> (TokenStream, TokenStream) {
        let (rt, kind) = (&self.rt, any_kind());
        let before = self.for_each_at_risk(|quantity, _| {
            let (moves, tangent) = (quantity.local("moves"), quantity.local("tangent"));
            let (ty, zero) = (quantity.owned_type(), quantity.zero_gradient());
            quote!(let #moves = #rt::is_nonzero::<#ty, #kind>(&#zero, &mut #tangent);)
        });
        let after = self.for_each_at_risk(|quantity, fail| {
            let moves = quantity.local("moves");
            quote!(if __lost.get() && #moves { #fail })
        });
        (before, after)
    }
}
