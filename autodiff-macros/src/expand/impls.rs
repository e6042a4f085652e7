//! `#[differentiate]` on an `impl` block, inherent or of a trait.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Error, Generics, Ident, ImplItem, ItemImpl, Path, Visibility, parse_quote};

use super::associated::AssociatedTypes;
use super::members::{Method, methods, owner};
use super::sibling::Siblings;
use super::{Errors, allow_lints, attributes, guards, inherent, names, objects, operators};
use crate::known::StdType;
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::neighbours;
use crate::signature::{
    Options, OwnerKind, Receiver, Signature, bounds_of, closure_bound, constants, types,
};

/// These are called by std's own code, which has no derivative.
const UNSUPPORTED_TRAITS: &[&str] = &[
    "AsMut",
    "Clone",
    "Debug",
    "Deref",
    "DerefMut",
    "Display",
    "Drop",
    "Extend",
    "FromStr",
    "Into",
    "IntoIterator",
    "Iterator",
    "PartialEq",
    "PartialOrd",
    "TryFrom",
    "TryInto",
];

pub fn expand(block: ItemImpl, options: &Options, errors: &mut Errors) -> TokenStream {
    let empty_gradient = empty_gradient(&block);
    let expanded = with_siblings(block, options, errors);
    quote!(#expanded #empty_gradient)
}

/// A type without floats needs no derive: the first annotated impl of a trait does its work.
fn empty_gradient(block: &ItemImpl) -> Option<TokenStream> {
    let (rt, (path, _)) = (runtime(), block.trait_.as_ref()?);
    let name =
        types::ident(&block.self_ty).filter(|_| constants::gets_empty_gradient(&block.self_ty))?;
    let (line, first) = neighbours::first_impl_beside(name)?;
    let is_first = line == block.impl_token.span.start().line
        && first.to_token_stream().to_string() == path.to_token_stream().to_string();
    let lints = allow_lints();
    is_first.then(|| {
        quote! {
            #lints const _: () = {
                use ::core::{mem::size_of_val, option::Option::{self, None}};
                #rt::without_gradient!(@with [] #name);
                impl #rt::Inert for #name {}
            };
        }
    })
}

fn with_siblings(mut block: ItemImpl, options: &Options, errors: &mut Errors) -> TokenStream {
    let mut options = options.clone();
    // The trait leaves its impls no choice.
    let last = block.trait_.as_ref().and_then(|it| it.0.segments.last());
    options.second_order |= last.is_some_and(|it| neighbours::is_of_second_order(&it.ident));
    let mut methods = methods(&mut block, &options, errors);
    let Some((path, _)) = block.trait_.clone() else {
        return beside(&block, &inherent(&block, &methods, errors));
    };
    let in_bodies = AssociatedTypes::in_bodies(&block);
    (methods.iter_mut()).for_each(|method| in_bodies.spell_out(&mut method.item.block));
    let name = &path.segments.last().expect("a path has a segment").ident;
    let is_among = |names: &[&str]| names.iter().any(|known| name == known);
    let is_of_std = path.segments.len() > 1
        && ["std", "core", "alloc"].contains(&&*path.segments[0].ident.to_string());
    // std's traits cannot hold siblings, so the type holds those of its constructors, if their names are free.
    let own = types::last_segment(&block.self_ty).map(|last| &last.ident);
    let namesakes = || {
        neighbours::annotated_impls(&name.to_string())
            .into_iter()
            .filter(|it| own.is_some_and(|own| own == it))
    };
    let is_constructor = name == "Default"
        || is_among(&["From", "TryFrom"])
            && own.is_some_and(|it| StdType::named(&it.to_string()).is_none())
            && namesakes().count() < 2;
    let mut generated = operators::expand(&block, name, &methods, errors);
    if is_constructor {
        (methods.iter_mut()).for_each(|method| method.item.vis = parse_quote!(pub));
        let errors = if generated.is_some() {
            &mut Errors::default()
        } else {
            &mut *errors
        };
        let (siblings, lints) = (inherent(&block, &methods, errors), allow_lints());
        (generated.get_or_insert_default()).extend(quote!(#lints const _: () = { #siblings };));
    }
    if let Some(generated) = generated {
        beside(&block, &generated)
    } else if neighbours::plain_trait(&path).is_some() {
        let message = format!("the trait `{name}` needs #[differentiate] too");
        errors.push(Error::new(name.span(), message));
        // With these, callers report nothing more.
        (methods.iter_mut()).for_each(|method| method.item.vis = parse_quote!(pub));
        let is_own_type = own.and_then(neighbours::type_named).is_some();
        let siblings = is_own_type.then(|| inherent(&block, &methods, &mut Errors::default()));
        beside(&block, &siblings.unwrap_or_default())
    } else if is_among(UNSUPPORTED_TRAITS) || is_of_std {
        let message = format!(
            "an impl of `{name}` cannot be differentiated; remove #[differentiate] here, and in \
             differentiated code use the fields, or an annotated method of the type"
        );
        errors.push(Error::new(name.span(), message));
        block.into_token_stream()
    } else if is_for_closures(&block) {
        let message = "an impl for all closures cannot be differentiated; remove #[differentiate] here, \
            and implement the trait for a struct, or pass the closure as an `impl Fn` parameter";
        errors.push(Error::new_spanned(&block.self_ty, message));
        block.into_token_stream()
    } else {
        of_annotated_trait(block, &path, &methods, errors)
    }
}

fn is_for_closures(block: &ItemImpl) -> bool {
    types::ident(&block.self_ty)
        .is_some_and(|name| bounds_of(&block.generics, name).any(|it| closure_bound(it).is_some()))
}

/// The block as written, and `generated` in a scope of its own.
fn beside(block: &ItemImpl, generated: &TokenStream) -> TokenStream {
    let (conditions, allow_lints) = (attributes::conditions(&block.attrs), allow_lints());
    quote! {
        #block
        #conditions #allow_lints
        const _: () = { #generated };
    }
}

fn inherent(block: &ItemImpl, methods: &[Method], errors: &mut Errors) -> TokenStream {
    let owner = owner(block, OwnerKind::Impl);
    let associated = AssociatedTypes::of(block);
    let mut members = inherent::Members::default();
    for Method { item, options } in methods.iter().filter(|method| !method.options.skip) {
        let mut written = item.sig.clone();
        associated.spell_out(&mut written);
        let method = inherent::Method {
            attrs: &item.attrs,
            visibility: &item.vis,
            written: &written,
            body: &item.block,
            options,
            owner: &owner,
        };
        members.add(&method, errors);
    }
    let (members, signatures) = (members.code, members.signatures);
    let markers = names::declare(&signatures);
    let (generics, _, where_clause) = block.generics.split_for_impl();
    let self_ty = &block.self_ty;
    quote!(#markers impl #generics #self_ty #where_clause { #members })
}

fn of_annotated_trait(
    mut block: ItemImpl,
    path: &Path,
    methods: &[Method],
    errors: &mut Errors,
) -> TokenStream {
    let owner = owner(&block, OwnerKind::TraitImpl);
    let required = guards::annotated_impl_member(&owner);
    let mut members = quote!(#required {});
    members.extend(objects::members_of_impl(path));
    for Method { item, options } in methods {
        if options.skip {
            members.extend(guards::skipped_member(&item.sig.ident, &item.attrs, &owner));
        } else if let Some(mut signature) =
            super::read_signature(&item.sig, options, &owner, errors)
        {
            if errors.check(confirm_derive(&signature)).is_none() {
                break;
            }
            let is_supported = errors
                .check(settle_outer_floats(&mut signature, path))
                .is_some();
            bound_outer_params(&signature, &mut block.generics);
            let guard = guards::against_hiding_method(&signature, path);
            let mut siblings = Siblings::new(signature, &item.attrs, Visibility::Inherited);
            siblings.guard = guard;
            members.extend(match is_supported {
                true => siblings.define(&item.block, errors),
                false => Mode::ALL
                    .into_iter()
                    .map(|mode| siblings.stand_in(mode))
                    .collect(),
            });
            let associated = super::bounds::for_associated_types(&siblings.signature);
            (block.generics.make_where_clause().predicates).extend(associated);
        }
    }
    block.items.push(ImplItem::Verbatim(members));
    block.into_token_stream()
}

/// Only a trait's `&self` takes a value that has floats and no derive.
fn confirm_derive(signature: &Signature) -> syn::Result<()> {
    let Some(own) = &signature.self_ty else {
        return Ok(());
    };
    let is_own = |ty: &syn::Type| types::spelling(ty) == types::spelling(own);
    let carriers = super::bounds::carriers(signature);
    let mut typed = carriers
        .iter()
        .skip((signature.receiver != Receiver::Typed).into());
    if !typed.any(|ty| types::find(ty, is_own).is_some())
        || !constants::is_underived(&signature.owner)
        || constants::gets_empty_gradient(own)
    {
        return Ok(());
    }
    let (name, method) = (types::spelling(own), &signature.name);
    let message = format!(
        "`{name}` is not `Differentiable`, as `{method}` needs: add `#[derive(Differentiable)]` to the type"
    );
    Err(Error::new_spanned(own, message))
}

/// The siblings can only treat the block's type parameter as a float if the trait's declarations
/// of them do, so it has to be one of the trait's arguments.
fn settle_outer_floats(signature: &mut Signature, trait_path: &Path) -> syn::Result<()> {
    let outer = &signature.owner.generics;
    let is_foreign = |float: &mut Ident| {
        outer.type_params().any(|param| param.ident == *float)
            && !types::mentions(trait_path, float)
    };
    let foreign: Vec<Ident> = signature.floats.extract_if(.., is_foreign).collect();
    let carriers = super::bounds::carriers(signature);
    match foreign
        .iter()
        .find(|float| carriers.iter().any(|ty| types::mentions(ty, float)))
    {
        None => Ok(()),
        Some(float) => Err(Error::new(
            float.span(),
            format!(
                "to differentiate by `{float}`, the trait has to know that it is a float: give the \
                 trait a parameter `{float}: Float`, or implement it for `f32` or `f64`"
            ),
        )),
    }
}

/// A sibling may not ask for more than the trait's declaration of it does, so what it needs of
/// the block's type parameters goes on the block.
fn bound_outer_params(signature: &Signature, generics: &mut Generics) {
    let rt = runtime();
    let params: Vec<Ident> = generics
        .type_params()
        .map(|param| param.ident.clone())
        .collect();
    let predicates = &mut generics.make_where_clause().predicates;
    for ty in super::bounds::carriers(signature) {
        for part in types::generic_parts(&ty, &params) {
            let is_float = types::ident(part).is_some_and(|name| signature.floats.contains(name));
            if !is_float {
                predicates.push(parse_quote!(#part: #rt::Differentiable + 'static));
            }
        }
    }
}
