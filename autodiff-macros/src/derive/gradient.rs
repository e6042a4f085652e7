//! The gradient of a derived type: the same fields and variants, holding derivatives.

use proc_macro2::TokenStream;
use quote::quote;

use super::model::{Field, Model, Style, Variant};
use super::shadow::variant_accessor;
use crate::library_path::runtime;

pub fn define(model: &Model) -> TokenStream {
    [
        declaration(model),
        clone(model),
        debug(model),
        differentiable(model),
    ]
    .into_iter()
    .collect()
}

fn declaration(model: &Model) -> TokenStream {
    let (name, generics) = (&model.gradient_name, &model.mirror_generics);
    let where_clause = &generics.where_clause;
    let documentation = format!("The gradient of `{}`.", model.name);
    let definition = match model.as_struct() {
        Some(only) => {
            let fields = fields(only);
            match only.style {
                Style::Named => quote!(struct #name #generics #where_clause #fields),
                Style::Tuple | Style::Unit => quote!(struct #name #generics #fields #where_clause;),
            }
        }
        None => {
            let variants = model.arms(|variant| {
                let (name, fields) = (&variant.name, fields(variant));
                quote!(#name #fields,)
            });
            quote!(enum #name #generics #where_clause { #variants })
        }
    };
    quote!(#[doc = #documentation] #[allow(missing_docs)] pub #definition)
}

fn fields(variant: &Variant) -> TokenStream {
    let rt = runtime();
    let fields = variant.fields.iter().map(|field| {
        // The fast path writes them from any module.
        let visibility = variant.name.is_none().then(|| match field.visibility {
            syn::Visibility::Public(_) => quote!(pub),
            _ => quote!(pub(crate)),
        });
        let (member, ty) = (&field.member, field.static_type());
        let name = matches!(variant.style, Style::Named).then(|| quote!(#member:));
        match field.is_skipped {
            true => quote!(#visibility #name #rt::NoGradient),
            false => quote!(#visibility #name <#ty as #rt::Differentiable>::Gradient),
        }
    });
    match variant.style {
        Style::Named => quote!({ #(#fields),* }),
        Style::Tuple => quote!((#(#fields),*)),
        Style::Unit => quote!(),
    }
}

// std's derives would bound the type parameters, where it is their gradients that matter.
fn clone(model: &Model) -> TokenStream {
    let (name, gradient) = (&model.gradient_name, model.gradient_type());
    let (generics, _, where_clause) = model.mirror_generics.split_for_impl();
    let arms = model.arms(|variant| {
        let pattern = variant.pattern(name, "value");
        let copy = variant.construct(name, |field| {
            let value = field.binding("value");
            quote!(::core::clone::Clone::clone(#value))
        });
        quote!(#pattern => #copy,)
    });
    quote! {
        impl #generics ::core::clone::Clone for #gradient #where_clause {
            #[inline]
            fn clone(&self) -> Self { match self { #arms } }
        }
    }
}

fn debug(model: &Model) -> TokenStream {
    let (rt, name, gradient) = (runtime(), &model.gradient_name, model.gradient_type());
    let mut generics = model.mirror_generics.clone();
    for part in &model.generic_parts {
        let printable =
            syn::parse_quote!(<#part as #rt::Differentiable>::Gradient: ::core::fmt::Debug);
        generics.make_where_clause().predicates.push(printable);
    }
    let (generics, _, where_clause) = generics.split_for_impl();
    let arms = model.arms(|variant| {
        let (pattern, title) = (variant.pattern(name, "value"), variant.name.as_ref().unwrap_or(name).to_string());
        let values = variant.fields.iter().map(|field| field.binding("value"));
        let labels = variant.fields.iter().map(Field::label);
        match variant.style {
            Style::Named => quote!(#pattern => __formatter.debug_struct(#title)#(.field(#labels, #values))*.finish(),),
            _ => quote!(#pattern => __formatter.debug_tuple(#title)#(.field(#values))*.finish(),),
        }
    });
    quote! {
        impl #generics ::core::fmt::Debug for #gradient #where_clause {
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                match self { #arms }
            }
        }
    }
}

/// A gradient is its own gradient type, and shares the shadow of the type that it belongs to.
fn differentiable(model: &Model) -> TokenStream {
    let (rt, name) = (runtime(), &model.gradient_name);
    let (gradient, shadow) = (model.gradient_type(), model.shadow_type());
    let (generics, _, where_clause) = model.mirror_generics.split_for_impl();
    let lanes = |method: TokenStream| {
        model.arms(|variant| {
            let (pattern, enter) = (variant.pattern(name, "gradient"), variant_accessor(variant));
            let fields = variant.for_tracked(|field| {
                let (ty, gradient, accessor) = (field.static_type(), field.binding("gradient"), field.accessor());
                let enter = enter.iter();
                quote! {
                    <#ty as #rt::Differentiable>::#method::<__K>(#gradient, __shadow #(.#enter())*.#accessor(), __lane);
                }
            });
            quote!(#pattern => { #fields })
        })
    };
    let (write, read) = (lanes(quote!(write_lane)), lanes(quote!(read_lane)));
    let leaves = super::leaves::of_gradient(model);
    quote! {
        impl #generics #rt::Differentiable for #gradient #where_clause {
            type Gradient = Self;
            type Shadow<__K: #rt::Kind> = #shadow;

            #[inline]
            fn zero_gradient(&self) -> Self { #rt::zeroed(self) }

            #[inline]
            fn add_scaled(&mut self, __gradient: &Self, __scale: impl #rt::Real) {
                #rt::add_to_gradient(self, __gradient, __scale);
            }

            #[inline]
            fn write_lane<__K: #rt::Kind>(__gradient: &Self, __shadow: &mut #shadow, __lane: usize) {
                match __gradient { #write }
            }

            #[inline]
            fn read_lane<__K: #rt::Kind>(__gradient: &mut Self, __shadow: &mut #shadow, __lane: usize) {
                match __gradient { #read }
            }
        }

        impl #generics #rt::Leaves for #gradient #where_clause { #leaves }
    }
}
