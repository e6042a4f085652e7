//! `check`: runs the plain function or one of its derivatives on copies of the arguments, as the runtime asks.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Type, TypeReference, WherePredicate};

use super::Entry;
use super::quantity::{Quantity, nested_pairs};
use crate::expand::ports::{dual, single};
use crate::signature::types::{self, layers};

impl Entry<'_> {
    pub(super) fn check(&self) -> TokenStream {
        let (Some(mut needs), Some((copies, more))) = (self.needs_clones(), self.movable_copies())
        else {
            return TokenStream::new();
        };
        needs.extend(more);
        let (rt, label) = (&self.rt, &self.result.label);
        let (save, restore) = (self.save_arguments(), self.restore_arguments());
        let (plain, value) = (self.delegate("__value", quote!()), self.result.view());
        let (vjp, zero) = (self.delegate("vjp", quote!()), self.result.zero_gradient());
        let gradients = self.gradients();
        let nested = nested_pairs(&self.quantities, |quantity| quantity.local("gradient"));
        let tangents = self.each(|quantity| {
            let (tangent, zero) = (quantity.local("tangent"), quantity.zero_gradient());
            quote!(let #tangent = __trial.tangent(#zero);)
        });
        let directions = self.each(|quantity| {
            let (tangent, borrow) = (
                quantity.local("tangent"),
                layers(quantity.ty).next().map(|_| quote!(&)),
            );
            quote!(#borrow #tangent,)
        });
        let jvp = self.delegate("jvp", directions.clone());
        let gradient = self.gradient_trial();
        let has_product = self.signature.second_order && self.may_be_scalar();
        let product = has_product.then(|| {
            let product = self.delegate("__product", directions);
            quote!(#tangents let #gradients = #product.1; __trial.pushed(&#nested);)
        });
        let is_scalar = self.is_scalar();
        let kinds: Vec<_> = [single()]
            .into_iter()
            .chain(has_product.then(dual))
            .chain(self.has_fast_jacobian().then(|| quote!(#rt::Lanes)))
            .collect();
        // The trials run on clones, so one more call leaves `&mut` arguments as the plain call does.
        let advance = self.mutates().then(|| quote!(let _ = #plain;));
        let body = quote! {
            #save
            let __outcome = #rt::check::check(#label, #has_product && #is_scalar, &mut |__trial| {
                #restore #copies
                match __trial.task() {
                    #rt::check::Task::Plain => {
                        let __value = #plain;
                        __trial.output(#value);
                    }
                    #rt::check::Task::Reverse => {
                        let (__value, __pullback) = #vjp;
                        __trial.output(#value);
                        __trial.pull(#zero, |__cotangent| { let #gradients = __pullback(__cotangent); #nested });
                    }
                    #rt::check::Task::Forward => {
                        #tangents
                        let (__value, __pushed) = #jvp;
                        __trial.output(#value);
                        __trial.pushed(&__pushed);
                    }
                    #rt::check::Task::Gradient => { #gradient }
                    #rt::check::Task::Product => { #product }
                }
            });
            #advance
            __outcome
        };
        let output = quote!(::core::result::Result<(), #rt::CheckError>);
        self.function(
            "check",
            &self.generics(&kinds, needs),
            quote!(),
            output,
            body,
        )
    }

    /// Statements that shadow the arguments by copies which `__trial` has moved, and their bounds.
    pub(super) fn movable_copies(&self) -> Option<(TokenStream, Vec<WherePredicate>)> {
        let mut references = self
            .quantities
            .iter()
            .flat_map(|quantity| layers(quantity.ty));
        if references.any(|reference| self.outlives_a_copy(reference)) {
            return None;
        }
        let (rt, copies) = (&self.rt, self.each(|quantity| self.movable_copy(quantity)));
        // Stated as a need, so that a parameter without the derive is not reported again here.
        let need = |quantity: &Quantity| {
            let ty = types::referent(quantity.ty);
            syn::parse_quote!(for<'__deferred> #ty: #rt::Leaves)
        };
        let uncertain = self
            .quantities
            .iter()
            .filter(|quantity| quantity.is_uncertain());
        let statements = quote! {
            use #rt::copy::{CannotCopy as _, CopyByClone as _, CopyByFields as _};
            #copies
        };
        Some((statements, uncertain.map(need).collect()))
    }

    /// A float may also go by an alias.
    fn may_be_scalar(&self) -> bool {
        let output = types::bare(&self.signature.output);
        matches!(output, Type::Path(path) if path.path.segments.iter().all(|part| part.arguments.is_none()))
    }

    /// The code that tells whether the result is a float.
    fn is_scalar(&self) -> TokenStream {
        let (rt, output) = (&self.rt, &self.signature.output);
        if self.signature.is_float(output) {
            quote!(true)
        } else if self.may_be_scalar() {
            quote!({
                use #rt::check::scalar::{IsNotScalar as _, IsScalar as _};
                (&&#rt::check::scalar::Returns::<#output>::ANY).is_scalar()
            })
        } else {
            quote!(false)
        }
    }

    fn has_fast_jacobian(&self) -> bool {
        self.fast().is_ok_and(|fast| fast.has_jacobian())
    }

    /// Runs what `grad` runs, or `jacobian` where that has code of its own.
    fn gradient_trial(&self) -> Option<TokenStream> {
        if self.has_fast_jacobian() {
            let jacobian = self.delegate("jacobian", quote!());
            return Some(quote!(__trial.jacobian(&#jacobian);));
        }
        let buffers = self.each(|quantity| {
            let gradient = quantity.local("gradient");
            quote!(&mut #gradient,)
        });
        let (zeros, accumulate) = (
            self.each(Quantity::declare_gradient),
            self.delegate("__accumulate", buffers),
        );
        let (is_scalar, value) = (self.is_scalar(), self.result.view());
        let nested = nested_pairs(&self.quantities, |quantity| quantity.local("gradient"));
        self.may_be_scalar().then(|| {
            quote! {
                if #is_scalar {
                    #zeros
                    let __value = #accumulate;
                    __trial.gradient(#value, &#nested);
                }
            }
        })
    }

    /// Whether the reference's lifetime is `'static`, or tied to something that is not copied.
    fn outlives_a_copy(&self, reference: &TypeReference) -> bool {
        let Some(lifetime) = reference.lifetime.as_ref().filter(|name| name.ident != "_") else {
            return false;
        };
        let generics = &self.signature.generics;
        let mut referents = self
            .signature
            .params
            .iter()
            .map(|param| types::referent(&param.ty));
        lifetime.ident == "static"
            || referents.any(|ty| types::lifetimes(ty).contains(lifetime))
            || generics.lifetimes().any(|param| !param.bounds.is_empty())
            || generics
                .type_params()
                .any(|param| types::mentions(param, &lifetime.ident))
            || types::mentions(&generics.where_clause, &lifetime.ident)
    }

    /// Shadows the argument by a copy that the trial has moved.
    fn movable_copy(&self, quantity: &Quantity) -> TokenStream {
        let (name, label, copy) = (&quantity.name, &quantity.label, quantity.local("copy"));
        let borrows: Vec<_> = layers(quantity.ty).map(|layer| layer.mutability).collect();
        if borrows.is_empty() {
            return quote!(__trial.input(#label, &mut #name););
        }
        let (rt, ty) = (&self.rt, types::referent(quantity.ty));
        // A slice of references, such as the rows of a matrix, is pointed at copies of their targets.
        if let (Type::Slice(slice), [None]) = (ty, &borrows[..])
            && let [row] = layers(&slice.elem).collect::<Vec<_>>()[..]
            && row.mutability.is_none()
            && !self.outlives_a_copy(row)
        {
            return quote! {
                let #copy = #name.iter().map(|__row| (&&#rt::copy::Original(*__row)).copy_for_check());
                let #rt::Some(mut #copy) = ::core::iter::Iterator::collect::<::core::option::Option<#rt::Vec<_>>>(#copy) else {
                    return __trial.cannot_copy(#label);
                };
                __trial.input(#label, &mut #copy);
                let #copy: #rt::Vec<_> = #copy.iter().map(|__row| &**__row).collect();
                let mut #name = &#copy[..];
            };
        }
        let stars = borrows.iter().map(|_| quote!(*));
        let view = quote!(&#(#stars)* #name);
        quote! {
            let ::core::option::Option::Some(mut #copy) = (&&#rt::copy::Original(#view)).copy_for_check() else {
                return __trial.cannot_copy(#label);
            };
            __trial.input(#label, &mut #copy);
            let mut #name = #(&#borrows)* *#copy;
        }
    }
}
