//! The siblings of `jvp`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote;

use super::Nested;
use crate::expand::entry::Entry;
use crate::expand::entry::quantity::Quantity;
use crate::expand::ports::any_kind;
use crate::mode::Mode;
use crate::signature::{Param, Role};

impl Nested<'_> {
    pub(super) fn jvp(&self) -> TokenStream {
        let Self {
            inner, outer, rt, ..
        } = self;
        let directions = inner.quantities.iter().map(|quantity| {
            let (name, ty) = (quantity.local("direction"), quantity.tangent_type());
            Param {
                pat: parse_quote!(#name),
                name: parse_quote!(#name),
                ty: parse_quote!(#ty),
                role: Role::Differentiated,
            }
        });
        let (output, tangent_type) = (&inner.signature.output, inner.result.gradient_type());
        let shell = self.shell(
            "jvp",
            directions.collect(),
            parse_quote!((#output, #tangent_type)),
            Vec::new(),
        );
        let whole = Entry::new(&shell.signature);
        let of_direction = |quantity: &Quantity, purpose: &str| {
            let index = inner
                .quantities
                .iter()
                .take_while(|other| other.position < quantity.position)
                .count();
            whole.quantities[outer.quantities.len() + index].local(purpose)
        };

        let (declare, direction) = (
            inner.each(Quantity::declare_tangent),
            self.spread_shadows(|quantity| quantity.local("tangent")),
        );
        let run = self.call_run(&quote!(&mut #direction), false);
        let start = quote! {
            let (__value, mut __run) = { #declare #run };
            let __result = (__value, __run.tangent());
        };

        let (adjoints, turned) = (self.outer_locals("adjoint"), self.outer_locals("turned"));
        let direction_additions = inner.each(|quantity| {
            let (target, adjoint) = (of_direction(quantity, "target"), quantity.local("turned"));
            quote!(#rt::add(#target, #adjoint);)
        });
        let pull = quote!(let [#adjoints, #turned] = __run.pull_jvp(__seed); #direction_additions);
        let pullback = self.pullback(quote!(__seed), whole.targets(), pull);
        let reverse = quote!(#start #pullback (__result, __pullback.erased()));

        let (kind, read, moved) = (
            any_kind(),
            whole.each(Quantity::read_tangent),
            self.outer_locals("tangent"),
        );
        let turned = self.spread_shadows(|quantity| of_direction(quantity, "tangent"));
        let (note_moved, check_tangents) = self.check_tangents();
        let forward = quote!(#read #note_moved #start #check_tangents (__result, __run.push_jvp::<#kind>(#moved, #turned)));
        [
            shell.with_body(Mode::Reverse, &reverse),
            shell.with_body(Mode::Forward, &forward),
        ]
        .into_iter()
        .collect()
    }
}
