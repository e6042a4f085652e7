//! `sparse_jacobian` and `sparse_hessian`, which hand the runtime ways to run the function again.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::Entry;
use super::quantity::{Quantity, inputs_type, nested_pairs};
use crate::expand::ports::{dual, single};
use crate::signature::types;

impl Entry<'_> {
    /// Whether a Jacobian may have several rows. No other function pays for compiling what handles them.
    pub fn may_have_rows(&self) -> bool {
        let output = types::bare(&self.signature.output);
        let is_unit = matches!(output, Type::Tuple(tuple) if tuple.elems.is_empty());
        !(is_unit || self.signature.is_float(output) || types::is_discrete(output))
    }

    fn cache_parameter(&self) -> TokenStream {
        let rt = &self.rt;
        quote!(__sparsity: &mut #rt::Sparsity)
    }

    pub(super) fn sparse_jacobian(&self) -> TokenStream {
        let can_repeat = self.may_have_rows() && self.signature.closures().is_empty();
        let Some(needs) = self.needs_clones().filter(|_| can_repeat) else {
            return TokenStream::new();
        };
        let (rt, float) = (&self.rt, self.float());
        let (inputs, result) = (inputs_type(&self.quantities), self.result.owned_type());
        let zeros = nested_pairs(&self.quantities, Quantity::zero_gradient);
        let (save, restore) = (self.save_arguments(), self.restore_arguments());
        // The runs are on clones, so one more call leaves `&mut` arguments as the plain call does.
        let advance = self.mutates().then(|| self.delegate("__value", quote!()));

        let mut kinds = vec![
            quote!(#rt::sparse::Trail),
            quote!(#rt::sparse::Reach),
            quote!(#rt::Lanes),
        ];
        let forward = |kind: &TokenStream| {
            let call = self.push(kind);
            quote!(&|__shadows| { #restore #call })
        };
        let general: Vec<_> = kinds.iter().map(forward).collect();
        let (vjp, gradients) = (self.delegate("vjp", quote!()), self.gradients());
        let nested = nested_pairs(&self.quantities, |quantity| quantity.local("gradient"));
        let fast = self.fast().ok().and_then(|fast| fast.columns(&restore));
        let fast = fast.map_or(quote!(#rt::None), |columns| {
            kinds.push(quote!(#rt::sparse::Bits));
            let bits = forward(&quote!(#rt::sparse::Bits));
            quote! {
                ::core::option::Option::<#rt::sparse::Optimised<'_, #inputs, #result, #float>>::filter(
                    #rt::Some((&#columns, #bits)),
                    |_| Self::FAST_PATH.is_ok(),
                )
            }
        });
        let body = quote! {
            let __inputs = #zeros;
            #save
            #advance;
            #rt::sparse::jacobian::<#inputs, #result, #float>(
                __inputs,
                __sparsity,
                #(#general,)*
                &|| {
                    #restore
                    let __pullback = #vjp.1;
                    #rt::alloc::boxed::Box::new(move |__cotangent| { let #gradients = __pullback(__cotangent); #nested })
                },
                #fast,
            )
        };
        let generics = self.generics(&[&[single()], &kinds[..]].concat(), needs);
        self.function(
            "sparse_jacobian",
            &generics,
            self.cache_parameter(),
            quote!(#rt::SparseMatrix<#float>),
            body,
        )
    }

    pub(super) fn sparse_hessian(&self) -> TokenStream {
        let (rt, float) = (&self.rt, self.float());
        let may_be_loss = self.may_fail() || !self.may_have_rows();
        let Some(mut needs) = self
            .needs_clones()
            .filter(|_| may_be_loss && self.signature.closures().is_empty())
        else {
            return TokenStream::new();
        };
        let matrix = quote!(#rt::SparseMatrix<#float>);
        if let Some(missing) = self.needs_second_order() {
            let (generics, body) = (self.generics(&[], vec![missing]), quote!(#rt::never()));
            return self.function(
                "sparse_hessian",
                &generics,
                self.cache_parameter(),
                matrix,
                body,
            );
        }
        needs.push(self.needs_loss());

        let pattern = nested_pairs(&self.quantities, |quantity| quantity.local("direction"));
        let directions = self.each(|quantity| {
            let direction = quantity.local("direction");
            match types::bare(quantity.ty) {
                Type::Reference(_) => quote!(#direction,),
                _ => quote!(::core::clone::Clone::clone(#direction),),
            }
        });
        let (call, gradients) = (self.delegate("__product", directions), self.gradients());
        let nested = nested_pairs(&self.quantities, |quantity| quantity.local("gradient"));
        let product = quote!(let #gradients = #call.1; __trial.product(&#nested););
        let nearby = self.movable_copies().map(|(copies, more)| {
            needs.extend(more);
            quote!(if __trial.is_nearby() { #copies #product return; })
        });
        let (zeros, restore) = (
            nested_pairs(&self.quantities, Quantity::zero_gradient),
            self.restore_arguments(),
        );
        let (inputs, result) = (inputs_type(&self.quantities), self.result.owned_type());
        let circuit = quote!(#rt::sparse::Circuit);
        let forward = self.push(&circuit);
        let assemble = quote! {
            #rt::sparse::hessian::<#inputs, #result, #float>(
                __inputs,
                __sparsity,
                &|__shadows| { #restore #forward },
                &|__trial, #pattern| { #restore #nearby #product },
            )
        };
        let (save, assemble) = (self.save_arguments(), self.after_one_plain_call(assemble));
        self.function(
            "sparse_hessian",
            &self.generics(&[single(), dual(), circuit], needs),
            self.cache_parameter(),
            self.type_or_failure(matrix),
            quote!(let __inputs = #zeros; #save #assemble),
        )
    }
}
