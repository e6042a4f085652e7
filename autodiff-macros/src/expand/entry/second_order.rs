//! `hvp`, alone and with the value and the gradient.

use proc_macro2::TokenStream;
use quote::quote;
use syn::WherePredicate;

use super::quantity::Quantity;
use super::{Entry, bare_or_tuple};
use crate::expand::ports::{dual, single};
use crate::mode::Mode;

impl Entry<'_> {
    pub(super) fn hvp(&self) -> TokenStream {
        let (rt, output, gradient) = (&self.rt, &self.signature.output, self.gradient_type());
        if let Some(missing) = self.needs_second_order() {
            let refusal = |name, returned| {
                self.with_directions(name, vec![missing.clone()], returned, quote!(#rt::never()))
            };
            let all = quote!((#output, #gradient, #gradient));
            return [refusal("hvp", gradient), refusal("value_grad_and_hvp", all)]
                .into_iter()
                .collect();
        }
        let (fast, needs) = (self.fast().ok(), vec![self.needs_loss()]);
        let checks =
            self.each(|quantity| quantity.check_shape("tangent", &quantity.local("direction")));
        let (sweeps, products) = (self.second_sweeps(), self.lane_of_adjoints("gradient", 1));

        let zeros = self.each(Quantity::declare_gradient);
        let attempt = fast.as_ref().and_then(|fast| fast.try_product());
        let unbounded = quote!(#zeros #checks #attempt #sweeps (__value, #products));

        let directions = self.each(|quantity| {
            let direction = quantity.local("direction");
            quote!(#direction,)
        });
        let (call, product) = (
            self.delegate("__product", directions),
            self.or_failure(quote!(__product)),
        );
        let alone = quote!(let (__value, __product) = #call; #product);

        let (zeros, slopes) = (self.zeros_for_both(), self.lane_of_adjoints("slope", 0));
        let attempt = fast.and_then(|fast| {
            let slopes = bare_or_tuple(
                self.quantities
                    .iter()
                    .map(|quantity| quantity.local("slope")),
            );
            let products = self.gradients();
            fast.try_both(self.or_failure(quote!((__value, #slopes, #products))))
        });
        let (scalar, all) = (
            self.scalar_type(),
            self.or_failure(quote!((__value, #slopes, #products))),
        );
        [
            // Without the need for a scalar result, so that `check` can call it.
            self.with_directions(
                "__product",
                Vec::new(),
                quote!((#output, #gradient)),
                unbounded,
            ),
            self.with_directions(
                "hvp",
                needs.clone(),
                self.type_or_failure(gradient.clone()),
                alone,
            ),
            self.with_directions(
                "value_grad_and_hvp",
                needs,
                self.type_or_failure(quote!((#scalar, #gradient, #gradient))),
                quote!(#zeros #checks #attempt #sweeps #all),
            ),
        ]
        .into_iter()
        .collect()
    }

    /// Each quantity's `gradient`, for the product, and its `slope`, for the gradient itself.
    pub(super) fn zeros_for_both(&self) -> TokenStream {
        self.each(|quantity| {
            let (slope, zero, product) = (
                quantity.local("slope"),
                quantity.zero_gradient(),
                quantity.declare_gradient(),
            );
            quote!(let mut #slope = #zero; #product)
        })
    }

    fn with_directions(
        &self,
        name: &str,
        needs: Vec<WherePredicate>,
        returned: TokenStream,
        body: TokenStream,
    ) -> TokenStream {
        let generics = self.generics(&[single(), dual()], needs);
        self.function(name, &generics, self.tangent_params(), returned, body)
    }

    /// Leaves `__value`, and each quantity's `adjoint` with the product as its tangent.
    fn second_sweeps(&self) -> TokenStream {
        let (tangents, keep) = (self.each(Quantity::declare_tangent), self.keep());
        let call = self.call_general(Mode::Second, &single(), Some(self.lend("tangent")));
        let shadows = self.each(|quantity| quantity.declare_shadow("adjoint", &dual()));
        let pull = self.pull_loss(&dual(), &self.lend("adjoint"), &quote!());
        quote!(#tangents #keep #shadows let (__value, _, __pullback) = #call; #pull)
    }

    /// Read into each quantity's variable for `purpose`.
    fn lane_of_adjoints(&self, purpose: &str, lane: usize) -> TokenStream {
        bare_or_tuple(self.quantities.iter().map(|quantity| {
            quantity.gradient_in(
                &quantity.local(purpose),
                &quantity.local("adjoint"),
                &dual(),
                lane,
            )
        }))
    }
}
