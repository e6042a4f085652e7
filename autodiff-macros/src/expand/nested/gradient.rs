//! The siblings of `grad` and `value_and_grad`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Type, parse_quote};

use super::Nested;
use crate::expand::entry::quantity::{Quantity, nested_pairs};
use crate::expand::ports::any_kind;
use crate::mode::Mode;
use crate::signature::{Param, types};

impl Nested<'_> {
    pub(super) fn gradient(&self, with_value: bool) -> TokenStream {
        let Self {
            inner, outer, rt, ..
        } = self;
        let (types, kind) = (self.types(), any_kind());
        let pair = |value: TokenStream, gradient: TokenStream| {
            if with_value {
                quote!((#value, #gradient))
            } else {
                gradient
            }
        };
        let output = &inner.signature.output;
        let returned = pair(quote!(#output), inner.gradient_type());
        let mut needs = outer.needs_clones().unwrap_or_default();
        needs.push(inner.needs_scalar());
        let name = if with_value { "value_and_grad" } else { "grad" };
        let shell = self.shell(name, Vec::new(), parse_quote!(#returned), needs);

        let run = self.call_run(&quote!(__direction), true);
        let (gradients, result) = (
            self.outer_locals("gradient"),
            pair(quote!(__value), inner.gradients()),
        );
        let selected = self.selected();
        let rerun = self.rerun();
        let seed = pair(quote!(__of_value), self.inner_locals("seed"));
        let (seeds, adjoints) = (
            self.spread_shadows(|quantity| quantity.local("seed")),
            self.outer_locals("adjoint"),
        );
        let pull = quote!(let #adjoints = __curvature.pull(&__of_value, #seeds););
        let pullback = self.pullback(seed, outer.targets(), pull);
        let reverse = quote! {
            let (__value, __curvature) = #rt::entry_points::Curvature::<#types>::new(&#selected, |__direction| #run, || { #rerun }, &__call);
            let #gradients = ::core::clone::Clone::clone(&__curvature.gradient);
            let __of_value = #rt::NoGradient;
            #pullback
            (#result, __pullback.erased())
        };

        let (read, tangents) = (
            outer.each(Quantity::read_tangent),
            self.outer_locals("tangent"),
        );
        let zeros = nested_pairs(&outer.quantities, Quantity::zero_gradient);
        let (products, pushed) = (
            self.outer_locals("product"),
            pair(quote!(__pushed), self.inner_locals("product")),
        );
        let (moved, check_tangents) = self.check_tangents();
        let forward = quote! {
            #read #moved
            let ((__value, #gradients), (__pushed, #products)) =
                #rt::entry_points::push_gradient::<#types, #kind, _>(&#zeros, #tangents, |__direction| #run, &__call);
            #check_tangents
            (#result, #pushed)
        };
        [
            shell.with_body(Mode::Reverse, &reverse),
            shell.with_body(Mode::Forward, &forward),
        ]
        .into_iter()
        .collect()
    }

    /// An `Option<Rerun>`, which owns copies of the arguments.
    fn rerun(&self) -> TokenStream {
        let (rt, types, params) = (&self.rt, self.types(), &self.outer.signature.params);
        let borrows = |param: &Param| {
            let owned = types::shared_referent(&param.ty).unwrap_or(&param.ty);
            !types::lifetimes(owned).is_empty()
                || crate::foreign::may_have_view(owned)
                || matches!(owned, Type::TraitObject(_))
        };
        if params.iter().any(borrows) {
            return quote!(::core::option::Option::None);
        }
        let (mut copies, mut borrows) = (TokenStream::new(), TokenStream::new());
        for Param { name, ty, .. } in params {
            if let Some(referent) = types::shared_referent(ty) {
                copies.extend(quote!(let #name = (&#rt::entry_points::Original(#name)).__copy()?;));
                borrows.extend(
                    quote!(let #name: &#referent = ::core::borrow::Borrow::borrow(&*#name);),
                );
            } else {
                copies.extend(quote!(let #name = ::core::clone::Clone::clone(&#name);));
            }
        }
        let run = self.call_run(&quote!(__direction), true);
        quote! {
            use #rt::entry_points::{NoCopy as _, OwnedCopy as _};
            #copies
            let __rerun: #rt::entry_points::Rerun<#types> = #rt::alloc::boxed::Box::new(move |__direction| {
                let __lost = #rt::confirm::Loss::default();
                #borrows
                #run.1
            });
            ::core::option::Option::Some(__rerun)
        }
    }
}
