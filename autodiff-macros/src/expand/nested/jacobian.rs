//! The siblings of `jacobian`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

use super::Nested;
use crate::expand::entry::quantity::Quantity;
use crate::expand::ports::any_kind;
use crate::mode::Mode;

impl Nested<'_> {
    pub(super) fn jacobian(&self) -> TokenStream {
        let Self {
            inner, outer, rt, ..
        } = self;
        let Some(needs) = outer.needs_clones().filter(|_| inner.may_have_rows()) else {
            return TokenStream::new();
        };
        let (types, float, kind) = (self.types(), inner.float(), any_kind());
        let shell = self.shell(
            "jacobian",
            Vec::new(),
            parse_quote!(#rt::Matrix<#float>),
            needs,
        );
        let (selected, run) = (self.selected(), self.call_run(&quote!(__direction), true));

        let adjoints = self.outer_locals("adjoint");
        let pull = quote!(let #adjoints = __columns.pull::<#float>(__seed););
        let pullback = self.pullback(quote!(__seed), outer.targets(), pull);
        let reverse = quote! {
            let (__matrix, __columns) = #rt::entry_points::Columns::<#types>::new::<#float>(&#selected, |__direction| #run.1, &__call);
            #pullback
            (__matrix, __pullback.erased())
        };

        let (read, tangents) = (
            outer.each(Quantity::read_tangent),
            self.outer_locals("tangent"),
        );
        let (moved, check_tangents) = self.check_tangents();
        let forward = quote! {
            #read #moved
            let __result = #rt::entry_points::push_jacobian::<#types, #kind, #float>(&#selected, #tangents, |__direction| #run.1, &__call);
            #check_tangents
            __result
        };
        [
            shell.with_body(Mode::Reverse, &reverse),
            shell.with_body(Mode::Forward, &forward),
        ]
        .into_iter()
        .collect()
    }
}
