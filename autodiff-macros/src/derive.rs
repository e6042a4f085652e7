//! `#[derive(Differentiable)]`: a gradient type for users, a shadow type for generated code, and
//! the conversions between them.

mod clone;
mod gradient;
mod leaves;
mod model;
mod options;
mod shadow;

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;

use crate::expand::{Errors, allow_lints};
use crate::library_path::runtime;
use crate::signature::uncertain::Uncertain;
use model::{Field, Model};

pub fn differentiable(item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let input = errors.check(syn::parse2(item));
    let model = input.and_then(|input| Model::new(input, &mut errors));
    let getters = model.as_ref().map(getters);
    let fields = model.iter().flat_map(Model::fields);
    let confirmations = TokenStream::from_iter(fields.flat_map(|it| it.confirmation.clone()));
    let generated = model.map(|model| {
        if model.fields().all(|field| field.is_skipped) {
            return without_gradient(&model);
        }
        [
            model
                .fields()
                .flat_map(|field| &field.uncertain)
                .map(Uncertain::declare)
                .collect(),
            shadow::define(&model),
            gradient::define(&model),
            implement(&model),
            variant_names(&model),
        ]
        .into_iter()
        .collect()
    });
    let (allow_lints, errors) = (allow_lints(), errors.into_tokens());
    quote!(#allow_lints const _: () = { #generated #getters #confirmations }; #errors)
}

/// For the fast path of a function in another module, which cannot name a private field.
fn getters(model: &Model) -> TokenStream {
    let fields = model.as_struct().into_iter().flat_map(|only| &only.fields);
    let getters: TokenStream = fields
        .filter(|field| !matches!(field.visibility, syn::Visibility::Public(_)))
        .map(|Field { member, ty, .. }| {
            let name = quote::format_ident!(
                "__field_{}",
                quote!(#member).to_string().trim_start_matches("r#")
            );
            quote!(#[inline(always)] pub(crate) fn #name(&self) -> &#ty { &self.#member })
        })
        .collect();
    let (name, (generics, arguments, where_clause)) =
        (&model.name, model.written_generics.split_for_impl());
    if getters.is_empty() {
        return getters;
    }
    quote!(#[cfg(not(debug_assertions))] impl #generics #name #arguments #where_clause { #getters })
}

fn implement(model: &Model) -> TokenStream {
    let rt = runtime();
    let (name, gradient_name) = (&model.name, &model.gradient_name);
    let (gradient, shadow) = (model.gradient_type(), model.shadow_type());
    let (generics, arguments, where_clause) = model.generics.split_for_impl();

    let zero = model.arms(|variant| {
        let pattern = variant.pattern(name, "value");
        let zero = variant.construct(gradient_name, |field| {
            let value = field.view(&quote!(view));
            match field.is_skipped {
                true => quote!(#rt::NoGradient),
                false => quote!(#rt::zero_gradient(#value)),
            }
        });
        quote!(#pattern => #zero,)
    });
    let step = model.arms(|variant| {
        let (values, gradients) = (
            variant.pattern(name, "value"),
            variant.pattern(gradient_name, "gradient"),
        );
        let steps = variant.for_tracked(|field| {
            let (value, gradient) = (field.view(&quote!(view_mut)), field.binding("gradient"));
            quote!(#rt::Differentiable::add_scaled(#value, #gradient, __scale);)
        });
        quote!((#values, #gradients) => { #steps })
    });
    let (leaves, copy) = (leaves::of_value(model), copy_by_parts(model));
    quote! {
        #[automatically_derived]
        impl #generics #rt::Differentiable for #name #arguments #where_clause {
            type Gradient = #gradient;
            type Shadow<__K: #rt::Kind> = #shadow;

            #[inline]
            fn zero_gradient(&self) -> #gradient {
                match self { #zero }
            }

            #copy

            #[inline]
            fn add_scaled(&mut self, __gradient: &#gradient, __scale: impl #rt::Real) {
                match (self, __gradient) {
                    #step
                    _ => ::core::panic!("`add_scaled` got the gradient of another variant"),
                }
            }

            #[inline]
            fn write_lane<__K: #rt::Kind>(__gradient: &#gradient, __shadow: &mut #shadow, __lane: usize) {
                <#gradient as #rt::Differentiable>::write_lane::<__K>(__gradient, __shadow, __lane);
            }

            #[inline]
            fn read_lane<__K: #rt::Kind>(__gradient: &mut #gradient, __shadow: &mut #shadow, __lane: usize) {
                <#gradient as #rt::Differentiable>::read_lane::<__K>(__gradient, __shadow, __lane);
            }
        }

        #[automatically_derived]
        impl #generics #rt::Leaves for #name #arguments #where_clause { #leaves }

        #[automatically_derived]
        #[diagnostic::do_not_recommend]
        impl #generics #rt::Inert<#rt::refusal::Innermost> for #name #arguments #where_clause {}
    }
}

fn variant_names(model: &Model) -> TokenStream {
    if model.as_struct().is_some() {
        return TokenStream::new();
    }
    let (rt, name) = (runtime(), &model.name);
    let (generics, arguments, where_clause) = model.written_generics.split_for_impl();
    let arms = model.arms(|variant| {
        let own = &variant.name;
        let text = own.as_ref().map(|it| it.unraw().to_string());
        quote!(Self::#own { .. } => #text,)
    });
    quote! {
        #[automatically_derived]
        impl #generics #rt::Variants for #name #arguments #where_clause {
            #[inline]
            fn variant_name(&self) -> &'static str { match self { #arms } }
        }
    }
}

fn copy_by_parts(model: &Model) -> TokenStream {
    let (rt, name) = (runtime(), &model.name);
    let arms = model.arms(|variant| {
        let pattern = variant.pattern(name, "value");
        let copy = variant.construct(name, |field| {
            let value = field.binding("value");
            quote!(*(&&#rt::copy::Original(#value)).copy_for_check()?)
        });
        quote!(#pattern => #copy,)
    });
    quote! {
        #[inline]
        fn copy_by_parts(&self) -> ::core::option::Option<#rt::alloc::boxed::Box<Self>> {
            use #rt::copy::{CannotCopy as _, CopyByClone as _, CopyByFields as _};
            ::core::option::Option::Some(#rt::alloc::boxed::Box::new(match self { #arms }))
        }
    }
}

/// A type without floats is like an integer: it may go anywhere.
fn without_gradient(model: &Model) -> TokenStream {
    let (rt, name) = (runtime(), &model.name);
    let (generics, arguments, where_clause) = model.generics.split_for_impl();
    let (none, copy) = (quote!(#rt::NoGradient), copy_by_parts(model));
    let leaves = leaves::without_gradient(model);
    quote! {
        #[automatically_derived]
        impl #generics #rt::Differentiable for #name #arguments #where_clause {
            type Gradient = #none;
            type Shadow<__K: #rt::Kind> = #none;

            fn zero_gradient(&self) -> #none { #none }
            #copy
            fn add_scaled(&mut self, _: &#none, _: impl #rt::Real) {}
            fn write_lane<__K: #rt::Kind>(_: &#none, _: &mut #none, _: usize) {}
            fn read_lane<__K: #rt::Kind>(_: &mut #none, _: &mut #none, _: usize) {}
        }

        #[automatically_derived]
        impl #generics #rt::Leaves for #name #arguments #where_clause { #leaves }

        #[automatically_derived]
        impl #generics #rt::Inert for #name #arguments #where_clause {}
    }
}
