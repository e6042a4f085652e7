//! The function that a rule is for, and where its siblings go: on a twin for a free function, and
//! in a trait named after the rule for a method. Either is imported with `use`.

use std::mem;

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{ExprPath, ItemFn, Type, Visibility, parse_quote};

use crate::expand::sibling::Siblings;
use crate::expand::{allow_lints, attributes, entry, function, nested};
use crate::ir::Ty;
use crate::known::{Receiver, Template, float_method_arity};
use crate::signature::{Options, Owner, OwnerKind, Signature, types};

pub struct Target<'a> {
    path: &'a ExprPath,
    pub signature: Signature,
}

impl<'a> Target<'a> {
    /// `written` has the target's parameters and result, but still the rule's name.
    pub fn new(
        path: &'a ExprPath,
        mut written: syn::Signature,
        options: &Options,
    ) -> syn::Result<Self> {
        written.ident = path
            .path
            .segments
            .last()
            .expect("a path has a segment")
            .ident
            .clone();
        let Some(self_ty) = owning_type(path) else {
            let signature = Signature::new(&written, options, &Owner::default())?;
            return Ok(Self { path, signature });
        };

        refuse_built_in(path, &self_ty, &written)?;

        let mut owner = Owner {
            kind: OwnerKind::Unseen,
            self_ty: Some(self_ty.clone()),
            ..Owner::default()
        };
        for param in mem::take(&mut written.generics.params) {
            let is_outer = matches!(&param, syn::GenericParam::Type(param) if types::mentions(&self_ty, &param.ident));
            let generics = if is_outer {
                &mut owner.generics
            } else {
                &mut written.generics
            };
            generics.params.push(param);
        }
        let mut signature = Signature::new(&written, options, &owner)?;
        if let Some(first) = signature.params.first_mut()
            && types::spelling(types::referent(&first.ty)) == types::spelling(&self_ty)
        {
            first.name = format_ident!("self");
            first.ty = match types::bare(&first.ty) {
                Type::Reference(syn::TypeReference { lifetime, .. }) => {
                    parse_quote!(&#lifetime Self)
                }
                _ => parse_quote!(Self),
            };
        }
        Ok(Self { path, signature })
    }

    pub fn siblings(&self, rule: &ItemFn) -> Siblings {
        let visibility = match self.signature.self_ty {
            Some(_) => Visibility::Inherited,
            None => parse_quote!(pub),
        };
        Siblings::new(self.signature.clone(), &rule.attrs, visibility)
    }

    /// The twin of a rule need not lie beside its function, so their paths cannot be compared.
    fn identity(&self) -> TokenStream {
        let (rt, path) = (crate::library_path::runtime(), &self.path);
        let parameters: Vec<_> = self
            .signature
            .params
            .iter()
            .map(|param| &param.ty)
            .collect();
        let (output, mut generics) = (&self.signature.output, self.signature.generics.clone());
        // The function that is passed tells rustc the rule's generic arguments.
        let bound = (!generics.params.is_empty()).then(|| quote!(Fn(#(#parameters),*) -> #output));
        generics.params.push(parse_quote!(__Passed: #bound));
        let (generics, _, bounds) = generics.split_for_impl();
        quote! {
            #[doc(hidden)] #[track_caller]
            pub fn __stands_for #generics(__passed: &__Passed) #bounds {
                let __own = #path;
                if false { let _: #output = __own(#(#rt::never::<#parameters>()),*); }
                let signature_names = [::core::any::type_name::<__Passed>(), ::core::any::type_name_of_val(&__own)];
                #rt::check_callee(::core::panic::Location::caller(), signature_names[0], signature_names[1]);
            }
        }
    }

    /// The item that holds `members`, with the `private` items that they use.
    pub fn holder(
        &self,
        rule: &ItemFn,
        siblings: &Siblings,
        members: &TokenStream,
        private: &TokenStream,
    ) -> TokenStream {
        let (conditions, allow_lints) = (attributes::conditions(&rule.attrs), allow_lints());
        let (visibility, signature) = (&rule.vis, &siblings.signature);
        let Some(self_ty) = &signature.self_ty else {
            let entry_points = [
                entry::points(signature, None, None),
                nested::siblings(&mut signature.clone(), None),
            ];
            // A function of a closure cannot itself be passed as one.
            let identity = signature.closures().is_empty().then(|| self.identity());
            let twin = function::twin(
                rule,
                signature,
                &quote!(#members #identity #(#entry_points)*),
                private,
            );
            // Importing the name from here then brings the function together with its rule.
            let mut path = self.path.path.clone();
            path.segments
                .iter_mut()
                .for_each(|segment| segment.arguments = syn::PathArguments::None);
            let export = (path.segments.len() > 1)
                .then(|| quote!(#conditions #allow_lints #visibility use #path;));
            return quote!(#twin #export);
        };
        let (name, declarations) = (&rule.sig.ident, siblings.declare_all());
        let (generics, arguments, _) = signature.owner.generics.split_for_impl();
        quote! {
            #conditions #[doc(hidden)] #allow_lints
            #visibility trait #name #generics { #declarations }

            #conditions #allow_lints
            const _: () = {
                #private
                impl #generics #name #arguments for #self_ty { #members }
            };
        }
    }
}

/// The `T` of `T::method` or `<T as Trait>::method`. Types are told from modules by their spelling.
fn owning_type(path: &ExprPath) -> Option<Type> {
    if let Some(qself) = &path.qself {
        return Some((*qself.ty).clone());
    }
    let mut segments: Vec<_> = path.path.segments.iter().collect();
    segments.pop();
    let last = segments.last()?.ident.to_string();
    let is_type = last.starts_with(char::is_uppercase) || last == "f32" || last == "f64";
    let leading_colon = &path.path.leading_colon;
    is_type.then(|| parse_quote!(#leading_colon #(#segments)::*))
}

/// Calls of these are written out in place, and would never reach the rule.
fn refuse_built_in(path: &ExprPath, owner: &Type, written: &syn::Signature) -> syn::Result<()> {
    let (name, arity) = (
        written.ident.to_string(),
        written.inputs.len().saturating_sub(1),
    );
    let has_template = |receivers| Template::find(&name, arity, receivers).is_some();
    let is_built_in = match Ty::of(owner, &[]) {
        Ty::Float(_) => float_method_arity(&name).is_some() || has_template(&[Receiver::SureFloat]),
        Ty::Sequence(_) => has_template(&[Receiver::Sequence, Receiver::SureSequence]),
        Ty::Optional(_) => has_template(&[Receiver::Optional, Receiver::SureOptional]),
        _ => false,
    };
    if is_built_in {
        let message = format!(
            "`{name}` has a derivative already, which a rule cannot replace: write a function that calls it, and give that the rule"
        );
        return Err(syn::Error::new_spanned(path, message));
    }
    Ok(())
}
