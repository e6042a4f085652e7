//! The extra sibling of a function that returns a shared reference into its first parameter.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Block, GenericArgument, Pat, PathArguments, Type, TypeReference};

use super::bounds;
use super::ports::any_kind;
use super::sibling::Siblings;
use crate::compile;
use crate::ir::Ty;
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{OwnerKind, Signature, types, value_params};

/// The reference that is returned, and whether it is in an `Option`.
fn returned(output: &Type) -> Option<(&TypeReference, bool)> {
    match types::bare(output) {
        Type::Reference(reference) => Some((reference, false)),
        Type::Path(path) if path.qself.is_none() && path.path.segments.len() == 1 => {
            let segment = &path.path.segments[0];
            let PathArguments::AngleBracketed(arguments) = &segment.arguments else {
                return None;
            };
            match arguments.args.first()? {
                GenericArgument::Type(Type::Reference(held)) if segment.ident == "Option" => {
                    Some((held, true))
                }
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether it borrows its result from its first parameter, and has only integers besides.
fn is_getter(signature: &Signature, result: &TypeReference) -> bool {
    let Some((lender, indices)) = signature.params.split_first() else {
        return false;
    };
    let Type::Reference(
        lent @ TypeReference {
            mutability: None, ..
        },
    ) = types::bare(&lender.ty)
    else {
        return false;
    };
    // Callers may hold the shadow of an array, or of an unsized type parameter, as a slice.
    let is_parameter = types::ident(&lent.elem)
        .is_some_and(|name| signature.type_params().any(|param| param == name));
    let is_inferred = |param| types::mentions(&lender.ty, param);
    lender.is_differentiated()
        && matches!(types::bare(&lent.elem), Type::Slice(_) | Type::Path(_))
        && !is_parameter
        && (lender.name == "self" || signature.owner.kind == OwnerKind::Module)
        && (result.lifetime.is_none() || result.lifetime == lent.lifetime)
        && value_params(&signature.generics).iter().all(is_inferred)
        && indices.iter().all(|index| Ty::of(&index.ty, &[]) == Ty::Int)
        && signature.params.iter().all(|param| matches!(&param.pat, Pat::Ident(name) if name.mutability.is_none() && name.ident == param.name))
}

/// For a trait's method that Rust may find before an inherent getter of its name: one that Rust finds likewise.
pub fn rival_member(signature: &Signature) -> Option<TokenStream> {
    returned(&signature.output)?;
    let receiver = signature
        .params
        .first()
        .filter(|first| first.name == "self")?;
    types::exclusive_referent(&receiver.ty)?;
    let name = format_ident!("__rival_{}", signature.name);
    Some(quote!(#[doc(hidden)] fn #name(&mut self) -> bool { true }))
}

impl Siblings {
    /// A getter without one is still right, so this reports no error.
    pub(super) fn define_view(&self, block: &Block) -> Option<TokenStream> {
        let (rt, signature, kind) = (runtime(), &self.signature, any_kind());
        let (result, is_optional) = returned(&signature.output)?;
        let name = match (signature.owner.kind, self.is_suffixed) {
            (OwnerKind::Module, false) => format_ident!("__view"),
            (OwnerKind::Impl | OwnerKind::Unseen, _) => format_ident!("__view_{}", signature.name),
            _ => return None,
        };
        if result.mutability.is_some() || !is_getter(signature, result) {
            return None;
        }
        let (lender, indices) = signature.params.split_first()?;
        let (lender_name, lender_ty, result) =
            (&lender.name, &lender.ty, Type::Reference(result.clone()));
        let length =
            |ty: &Type, code: TokenStream| types::fixed_slice(ty).map_or(quote!(0), |_| code);
        let result_length = match is_optional {
            true => quote!(__result.map_or(0, |held| held.len())),
            false => quote!(__result.len()),
        };
        let lengths = [
            length(lender_ty, quote!(#lender_name.len())),
            length(&result, result_length),
        ];
        let body = compile::view(signature, block, &quote!((#(#lengths),*)))?;

        let (whole, part) = (
            signature.target(lender_ty, &kind),
            signature.target(&result, &kind),
        );
        let view = quote!(#rt::View<#whole, #part, #is_optional>);
        let generics = bounds::for_sibling(signature, Mode::Forward);
        let (names, types) = (
            indices.iter().map(|index| &index.name),
            indices.iter().map(|index| &index.ty),
        );
        let Self {
            attributes,
            inlining,
            visibility,
            guard,
            ..
        } = self;
        let where_clause = &generics.where_clause;
        Some(quote! {
            #attributes #inlining #visibility fn #name #generics(
                #lender_name: #lender_ty,
                (#(&#names,)*): (#(&#types,)*),
                __call: #rt::Call<'_, #kind>,
            ) -> #view #where_clause {
                use #rt as __rt;
                use #rt::methods::*;
                #guard
                let __view_type = #rt::TypeToken::<#view>::new();
                #body
            }
        })
    }
}
