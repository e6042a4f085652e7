//! A free function and its twin, or a method that carries the attribute itself.

use autodiff_source::visit::Visit;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::{FnArg, Ident, Item, ItemFn, parse_quote};

use super::outline::Outline;
use super::sibling::Siblings;
use super::{Errors, allow_lints, attributes, entry, guards, inherent, names, nested};
use crate::neighbours::{self, BesideModule};
use crate::signature::{Options, Owner, OwnerKind, Role, Signature, value_params};

pub fn expand(
    function: &ItemFn,
    options: &Options,
    outline: Outline,
    errors: &mut Errors,
) -> TokenStream {
    let is_method = is_method(function);
    let kind = if is_method {
        OwnerKind::Unseen
    } else {
        OwnerKind::Module
    };
    let owner = Owner {
        kind,
        ..Owner::default()
    };
    if is_method {
        let mut members = inherent::Members::default();
        let method = inherent::Method {
            attrs: &function.attrs,
            visibility: &function.vis,
            written: &function.sig,
            body: &function.block,
            options,
            owner: &owner,
        };
        members.add(&method, errors);
        let members = members.code;
        return quote!(#function #members);
    }
    let Some(signature) = super::read_signature(&function.sig, options, &owner, errors) else {
        return function.to_token_stream();
    };

    let mut opened = nested::open_to_callers(&signature, &function.block);
    opened.extend(&signature.objects);
    let outlined = match &outline {
        Outline::Made(own) if opened.is_empty() => {
            let (mut siblings, mut refusals) = (
                free_siblings(function, signature.clone()),
                Errors::default(),
            );
            let members = siblings.define(&own.body, &mut refusals);
            refusals
                .is_empty()
                .then_some((siblings.signature, members, Some(&own.outcome)))
        }
        _ => None,
    };
    let (mut signature, mut members, outcome) = outlined.unwrap_or_else(|| {
        let (as_written, mut siblings) =
            (signature.params.clone(), free_siblings(function, signature));
        if siblings.signature.has_entry_points() {
            siblings.shortcuts =
                entry::Shortcuts::new(&siblings.signature, function).if_constant(&opened);
        }
        for position in opened {
            siblings.signature.params[position].role = Role::Differentiated;
        }
        let members = siblings.define(&function.block, errors);
        siblings.signature.params = as_written;
        (siblings.signature, members, None)
    });
    let signature = &mut signature;
    if signature.has_entry_points() {
        members.extend(entry::points(signature, Some(function), outcome));
        #[cfg(feature = "inspect")]
        {
            let listing = crate::compile::listing(signature, function);
            members.extend(quote!(pub const SOURCE: &'static str = #listing;));
        }
        members.extend(nested::siblings(signature, Some(&function.block)));
    }
    members.extend(mention(&function.sig));
    let confirmations = options
        .wrt
        .is_none()
        .then(|| guards::of_underived(signature));
    let twin = twin(function, signature, &members, &quote!(#confirmations));
    match neighbours::is_pointed_to(&function.sig) {
        true => with_own_address(function).into_iter().chain(twin).collect(),
        false => quote!(#function #twin),
    }
}

/// Each copy that inlining makes has another address, and functions with the same code get the same one,
/// though their derivatives may differ.
fn with_own_address(function: &ItemFn) -> TokenStream {
    let (mut function, name) = (function.clone(), function.sig.ident.to_string());
    let mark = syn::parse_quote!(::core::hint::black_box(::core::concat!(::core::module_path!(), "::", #name)););
    function.block.stmts.insert(0, mark);
    let is_hinted = function.attrs.iter().any(|it| it.path().is_ident("inline"));
    let one_copy = (!is_hinted).then(|| quote!(#[inline(never)]));
    quote!(#one_copy #function)
}

fn free_siblings(function: &ItemFn, signature: Signature) -> Siblings {
    let mut siblings = Siblings::new(signature, &function.attrs, parse_quote!(pub));
    siblings.guard = guards::against_shadowed_function();
    siblings
}

/// `None` for a method, or after a mistake.
pub fn free_signature(function: &ItemFn, options: &Options) -> Option<Signature> {
    let owner = Owner {
        kind: OwnerKind::Module,
        ..Owner::default()
    };
    Signature::new(&function.sig, options, &owner)
        .ok()
        .filter(|it| !is_method(function) && it.has_entry_points())
}

/// An attribute cannot see what surrounds its item, so `self`, `Self` or the file has to give a method away.
fn is_method(function: &ItemFn) -> bool {
    struct FindSelf(bool);
    impl Visit<'_> for FindSelf {
        fn visit_ident(&mut self, ident: &Ident) {
            self.0 |= ident == "Self";
        }

        fn visit_item(&mut self, _: &Item) {}
    }
    let mut finder = FindSelf(function.sig.receiver().is_some());
    finder.visit_item_fn(function);
    finder.0 || neighbours::is_in_impl(&function.sig.ident)
}

/// The type that shares the function's name and holds `members`, which may use `private` items.
pub fn twin(
    function: &ItemFn,
    signature: &Signature,
    members: &TokenStream,
    private: &TokenStream,
) -> TokenStream {
    let (name, visibility) = (&signature.name, &function.vis);
    let (conditions, allow_lints) = (attributes::conditions(&function.attrs), allow_lints());
    let markers = names::declare([signature]);
    let (name, alias) = match BesideModule::named(name) {
        Some(beside) => {
            // An import brings only what it can see.
            let (twin, seen) = (
                BesideModule::twin(name),
                (!beside.is_listed).then_some(visibility),
            );
            let alias = (!beside.is_in_parent).then(
                || quote!(#conditions #[doc(hidden)] #allow_lints #seen use self::#twin as #name;),
            );
            (twin, alias)
        }
        None => (name.clone(), None),
    };
    quote! {
        #conditions #[doc(hidden)] #allow_lints
        #visibility enum #name {}
        #alias

        #conditions #allow_lints
        const _: () = {
            #markers #private
            impl #name { #members }
        };
    }
}

/// Keeps a function that is only used through its twin from being reported as dead code.
fn mention(written: &syn::Signature) -> TokenStream {
    let (name, generics) = (&written.ident, &written.generics);
    let (where_clause, explicit) = (&generics.where_clause, value_params(generics));
    let types = written.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(&typed.ty),
        FnArg::Receiver(_) => None,
    });
    let arguments: Vec<_> = (0..written.inputs.len())
        .map(|i| format_ident!("__{i}"))
        .collect();
    quote! {
        #[allow(dead_code)]
        fn __plain #generics(#(#arguments: #types),*) #where_clause {
            let _ = #name::<#(#explicit),*>(#(#arguments),*);
        }
    }
}
