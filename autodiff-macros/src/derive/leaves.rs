//! The members of `Leaves`: the walk over the fields of a derived type, or of its gradient.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::LitStr;
use syn::spanned::Spanned;

use super::clone;
use super::model::{Field, Model, Saving, Variant};
use crate::library_path::runtime;

pub fn of_value(model: &Model) -> TokenStream {
    let rt = runtime();
    let announcement = (!clone::is_seen_to_be_derived())
        .then(|| quote!(#rt::Visitor::may_clone_by_hand(__visitor);));
    let [shared, exclusive] = ["", "_mut"].map(|suffix| value_walk(model, suffix));
    members(quote!(#announcement #shared), exclusive)
}

/// Only a walk for a file enters such a type, since its gradient has no parts.
pub fn without_gradient(model: &Model) -> TokenStream {
    let rt = runtime();
    let name = model.name.to_string();
    let has_state = (model.fields()).any(|field| field.saving != Saving::Never);
    let opaque = (!has_state).then(|| quote!(#rt::Visitor::opaque(__visitor, #name);));
    let [shared, exclusive] = ["", "_mut"].map(|suffix| {
        let walk = has_state.then(|| value_walk(model, suffix));
        quote!(if #rt::Visitor::sees_saved_state(__visitor) { #opaque #walk })
    });
    members(shared, exclusive)
}

pub fn of_gradient(model: &Model) -> TokenStream {
    let rt = runtime();
    let [shared, exclusive] = [quote!(part), quote!(part_mut)].map(|part| {
        walk(model, &model.gradient_name, |variant| {
            variant.for_tracked(|field| {
                let (segment, value) = (segment(field), field.binding("value"));
                quote!(#rt::Visitor::#part(__visitor, #segment, #value);)
            })
        })
    });
    members(shared, exclusive)
}

fn members(shared: TokenStream, exclusive: TokenStream) -> TokenStream {
    let rt = runtime();
    quote! {
        #[inline]
        fn visit_leaves(&self, __visitor: &mut impl #rt::Visitor) { #shared }

        #[inline]
        fn visit_leaves_mut(&mut self, __visitor: &mut impl #rt::Visitor) { #exclusive }
    }
}

/// `suffix` turns the name of a method into that for this kind of reference.
fn value_walk(model: &Model, suffix: &str) -> TokenStream {
    let rt = runtime();
    let [part, view, buffer] =
        ["part", "view", "buffer"].map(|name| format_ident!("{name}{suffix}"));
    let visit = |field: &Field| {
        let (segment, value) = (segment(field), field.binding("value"));
        match field.saving {
            Saving::Parameter => {
                let value = field.view(&quote!(#view));
                quote!(#rt::Visitor::#part(__visitor, #segment, #value);)
            }
            Saving::Buffer => {
                let mut value = value;
                value.set_span(value.span().located_at(field.ty.span()));
                quote!(#rt::Visitor::#buffer(__visitor, #segment, #value);)
            }
            Saving::IfInFile => quote!({
                use #rt::unmarked::{OfferLeaves as _, OfferNothing as _};
                #rt::unmarked::Unmarked(#value).offer(#segment, __visitor);
            }),
            Saving::Never => quote!(),
        }
    };
    walk(model, &model.name, |variant| {
        variant.fields.iter().map(visit).collect()
    })
}

fn walk(model: &Model, name: &syn::Ident, fields: impl Fn(&Variant) -> TokenStream) -> TokenStream {
    let rt = runtime();
    let arms = model.arms(|variant| {
        let (pattern, fields) = (variant.pattern(name, "value"), fields(variant));
        let Some(own) = &variant.name else {
            return quote!(#pattern => { #fields });
        };
        let label = label(&own.to_string(), variant.rename.as_ref());
        quote!(#pattern => {
            #rt::Visitor::enter(__visitor, #rt::Segment::Variant(#label));
            #fields
            #rt::Visitor::leave(__visitor);
        })
    });
    let has_renames = model.fields().any(|field| field.rename.is_some())
        || model
            .variants
            .iter()
            .any(|variant| variant.rename.is_some());
    let question =
        has_renames.then(|| quote!(let __renames = #rt::Visitor::names_as_in_files(__visitor);));
    quote!(#question match self { #arms })
}

fn segment(field: &Field) -> TokenStream {
    let (rt, label) = (runtime(), label(&field.label(), field.rename.as_ref()));
    quote!(#rt::Segment::Field(#label))
}

fn label(own: &str, rename: Option<&LitStr>) -> TokenStream {
    match rename {
        Some(name) => quote!(if __renames { #name } else { #own }),
        None => quote!(#own),
    }
}
