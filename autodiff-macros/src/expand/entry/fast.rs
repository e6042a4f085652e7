//! The way into the fast path. Only a build without debug assertions expands the optimiser's macro.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{ItemFn, Type, TypeArray};

use super::Entry;
use super::slot::{Slot, nested_pairs};
use crate::signature::{types, value_params};

impl Entry<'_> {
    /// The function, unless its signature alone rules it out.
    fn candidate(&self) -> Result<&ItemFn, &'static str> {
        let signature = self.signature;
        if !value_params(&signature.generics).is_empty() {
            Err("it is generic or takes a closure")
        } else if self.mutates() {
            Err("it has a `&mut` parameter")
        } else if types::ident(&signature.output).is_none() && self.output_array().is_none() {
            Err("its result is neither a float nor a short array of floats")
        } else if self
            .function
            .is_some_and(|function| types::mentions(&function.block, &format_ident!("checkpoint")))
        {
            Err("it has a checkpoint")
        } else {
            self.function.ok_or("it has a hand-written rule")
        }
    }

    /// A result that is written as an array of floats. Its fast gradient takes a cotangent.
    fn output_array(&self) -> Option<&TypeArray> {
        match types::bare(&self.signature.output) {
            Type::Array(array) if self.signature.is_float(&array.elem) => Some(array),
            _ => None,
        }
    }

    pub(super) fn has_fast_jacobian(&self) -> bool {
        self.candidate().is_ok() && self.output_array().is_some()
    }

    /// `FAST_PATH`, and the functions that [`Entry::try_fast_path`] calls.
    pub(super) fn fast_path(&self) -> TokenStream {
        let outcome = |reason| {
            quote! {
                pub const FAST_PATH: ::core::result::Result<(), &'static str> =
                    ::core::result::Result::Err(#reason);
            }
        };
        let function = match self.candidate() {
            Ok(function) => function,
            Err(reason) => return outcome(reason),
        };
        let (rt, signature) = (&self.rt, self.signature);
        let (generics, where_clause) = (&signature.generics, &signature.generics.where_clause);
        let output = self
            .output_array()
            .map_or(&signature.output, |array| &array.elem);
        let types = signature
            .params
            .iter()
            .map(|param| &param.ty)
            .chain(self.output_array().map(|_| &signature.output));
        let input = |(position, ty): (usize, &Type)| {
            let name = format_ident!("__input{position}");
            quote!(#name: &#ty,)
        };
        let inputs: TokenStream = types.enumerate().map(input).collect();
        let buffers = |purpose, borrow: TokenStream| {
            self.each(|slot| {
                let (name, ty) = (slot.local(purpose), slot.buffer_type());
                quote!(#name: #borrow #ty,)
            })
        };
        let (gradients, directions) = (
            buffers("gradient", quote!(&mut)),
            buffers("direction", quote!(&)),
        );
        let header = |name, buffers| {
            quote! {
                fn #name #generics(#inputs #buffers) -> ::core::option::Option<#output> #where_clause;
            }
        };
        let pushed = format_ident!("__gradient{}", signature.params.len());
        let (gradient, product, tangent) = (
            header(quote!(__fast_gradient), quote!(#gradients)),
            (signature.second_order && self.output_array().is_none())
                .then(|| header(quote!(__fast_product), quote!(#directions #gradients))),
            signature.is_float(&signature.output).then(|| {
                header(
                    quote!(__fast_tangent),
                    quote!(#directions #pushed: &mut #output),
                )
            }),
        );
        let (differentiated, in_debug) = (
            signature
                .params
                .iter()
                .map(|param| param.is_differentiated()),
            outcome("debug assertions are on"),
        );
        let (written, body) = (&function.sig, &function.block);
        let library = crate::library_path::library();
        quote! {
            #[cfg(debug_assertions)] #in_debug
            #[cfg(not(debug_assertions))]
            #library::__fast_path! { #rt [#(#differentiated)*] #written #body #gradient #product #tangent }
        }
    }

    /// Returns `result` if the fast function `name` succeeds. `buffers` are its arguments after the function's own.
    pub(super) fn try_fast_path(
        &self,
        name: TokenStream,
        buffers: &[&dyn Fn(&Slot) -> TokenStream],
        result: TokenStream,
    ) -> Option<TokenStream> {
        let inputs = self.signature.params.iter().map(|param| &param.name);
        let buffers = buffers
            .iter()
            .flat_map(|buffer| self.slots.iter().map(buffer));
        (self.candidate().is_ok() && self.output_array().is_none()).then(|| quote! {
            #[cfg(not(debug_assertions))]
            if let ::core::option::Option::Some(__value) = Self::#name(#(&#inputs,)* #(#buffers),*) { return #result; }
        })
    }

    /// Returns the value and its tangent if the fast path gives them.
    pub(super) fn try_fast_tangent(&self) -> Option<TokenStream> {
        let inputs = self.signature.params.iter().map(|param| &param.name);
        let directions = self.slots.iter().map(|slot| slot.local("direction"));
        let checks = self.each(|slot| slot.check_shape("tangent", &slot.local("direction")));
        (self.candidate().is_ok() && self.signature.is_float(&self.signature.output)).then(|| quote! {
            #[cfg(not(debug_assertions))]
            {
                #checks
                let mut __pushed = 0.0;
                if let ::core::option::Option::Some(__value) = Self::__fast_tangent(#(&#inputs,)* #(&#directions,)* &mut __pushed) {
                    return (__value, __pushed);
                }
            }
        })
    }

    /// Returns the Jacobian if the fast path gives each of its rows.
    pub(super) fn try_fast_jacobian(&self) -> Option<TokenStream> {
        let (rt, TypeArray { elem, len, .. }) =
            (&self.rt, self.candidate().ok().and(self.output_array())?);
        let (inputs, zeros) = (
            self.signature.params.iter().map(|param| &param.name),
            self.each(Slot::declare_gradient),
        );
        let gradients: Vec<_> = self
            .slots
            .iter()
            .map(|slot| slot.local("gradient"))
            .collect();
        let all = nested_pairs(&self.slots, |slot| slot.local("gradient"));
        Some(quote! {
            #[cfg(not(debug_assertions))]
            if let ::core::option::Option::Some(__matrix) = #rt::entry::jacobian_by_gradients::<#elem, _, { #len }>(|__cotangent| {
                Self::FAST_PATH.ok()?;
                #zeros
                Self::__fast_gradient(#(&#inputs,)* __cotangent, #(&mut #gradients),*).map(|_| #all)
            }) { return __matrix; }
        })
    }
}
