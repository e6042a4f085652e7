//! The shadow of a derived type. That of an enum holds all variants side by side, so that its zero
//! need not know which one the value is.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Ident, Type, Visibility, parse_quote};

use super::model::{Field, Model, Variant};
use crate::library_path::runtime;
use crate::signature::types;

/// A member of a shadow struct, which generated code reaches through a method of the same name.
struct Part {
    name: Ident,
    visibility: Visibility,
    shadow: TokenStream,
    is_lazy: bool,
}

pub fn define(model: &Model) -> TokenStream {
    let rt = runtime();
    let generics = model.shadow_generics();
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    let name = model.shadow_name();
    if let Some(only) = model.as_struct() {
        let definition = record(model, &name, &field_parts(only));
        return quote!(#definition impl #parameters #rt::Record for #name #arguments #where_clause {});
    }

    let mut definitions = TokenStream::new();
    let mut parts = Vec::new();
    for variant in &model.variants {
        let accessor = variant_accessor(variant).expect("an enum's variants have names");
        let payload = format_ident!("{name}_{accessor}");
        definitions.extend(record(model, &payload, &field_parts(variant)));
        parts.push(Part {
            name: accessor,
            visibility: parse_quote!(pub),
            shadow: quote!(#payload #arguments),
            is_lazy: false,
        });
    }
    definitions.extend(record(model, &name, &parts));
    definitions
}

pub fn variant_accessor(variant: &Variant) -> Option<Ident> {
    variant
        .name
        .as_ref()
        .map(|name| format_ident!("as_{}", name))
}

fn field_parts(variant: &Variant) -> Vec<Part> {
    let rt = runtime();
    let part = |field: &Field| {
        let ty = field.static_type();
        Part {
            name: field.accessor(),
            visibility: field.visibility.clone(),
            shadow: match field.is_skipped {
                true => quote!(#rt::NoGradient),
                false => quote!(<#ty as #rt::Differentiable>::Shadow<__K>),
            },
            is_lazy: !field.is_skipped && types::find(&field.ty, may_close_a_cycle).is_some(),
        }
    };
    variant.fields.iter().map(part).collect()
}

/// A pointer has the shadow of what it points to, which could be the type itself.
fn may_close_a_cycle(ty: &Type) -> bool {
    match ty {
        Type::Reference(reference) => types::element(&reference.elem).is_none(),
        _ => types::is_named(ty, &["Box", "Rc", "Arc"]),
    }
}

fn record(model: &Model, name: &Ident, parts: &[Part]) -> TokenStream {
    let rt = runtime();
    let generics = model.shadow_generics();
    let (parameters, arguments, where_clause) = generics.split_for_impl();
    let type_params = generics.type_params().map(|param| &param.ident);
    let names: Vec<&Ident> = parts.iter().map(|part| &part.name).collect();
    let stored = parts.iter().map(
        |Part {
             shadow, is_lazy, ..
         }| match is_lazy {
            true => quote!(#rt::Lazy<#shadow>),
            false => quote!(#shadow),
        },
    );
    let accessors = parts.iter().map(
        |Part {
             name,
             visibility,
             shadow,
             is_lazy,
         }| {
            let place = if *is_lazy {
                quote!(self.#name.force())
            } else {
                quote!(&mut self.#name)
            };
            quote!(#[inline] #visibility fn #name(&mut self) -> &mut #shadow { #place })
        },
    );
    let listing = cfg!(feature = "inspect").then(|| {
        let segments = names
            .iter()
            .map(|name| match name.to_string().split_once('_') {
                Some(("field", field)) => quote!(#rt::Segment::Field(#field)),
                _ => quote!(#rt::Segment::Variant("")),
            });
        quote! {
            #rt::if_inspect! {{
                fn list_numbers(&mut self, __collector: &mut impl #rt::Collector) {
                    #(__collector.shadow(#segments, &mut self.#names);)*
                }
            } else {}}
        }
    });
    let phantom = quote!(::core::marker::PhantomData);
    quote! {
        #[doc(hidden)]
        pub struct #name #generics #where_clause {
            #(#names: #stored,)*
            parameters: #phantom<(#(fn(&#type_params),)*)>,
        }

        impl #parameters #name #arguments #where_clause { #(#accessors)* }

        impl #parameters ::core::clone::Clone for #name #arguments #where_clause {
            #[inline]
            fn clone(&self) -> Self {
                Self { #(#names: ::core::clone::Clone::clone(&self.#names),)* parameters: #phantom }
            }
        }

        impl #parameters #rt::Tracked for #name #arguments #where_clause {}
        impl #parameters #rt::DerivedShadow for #name #arguments #where_clause {}

        impl #parameters #rt::Shadow for #name #arguments #where_clause {
            const INERT: bool = false;

            #listing

            #[inline]
            fn zero() -> Self {
                Self { #(#names: #rt::Shadow::zero(),)* parameters: #phantom }
            }

            #[inline]
            fn accumulate(&mut self, __other: Self) {
                #(#rt::Shadow::accumulate(&mut self.#names, __other.#names);)*
            }

            #[inline]
            fn scale(&mut self, __by: #rt::Pair<f64>) {
                #(#rt::Shadow::scale(&mut self.#names, __by);)*
            }
        }
    }
}
