//! The crate's traits.

use std::rc::Rc;

use syn::{Ident, ItemTrait, TraitItem, Type};

use super::carriers::carries_derivatives;
use super::files::{functions, items_named, whole_crate};
use super::impls::{annotated_impls, impls_of};
use super::scan::{Declaration, Keyword};

/// The one trait of this name.
pub fn trait_named(name: &Ident) -> Option<ItemTrait> {
    match &items_named(&name.to_string())[..] {
        [only] if only.keyword == Keyword::Trait => syn::parse_str(&only.text).ok(),
        _ => None,
    }
}

/// The annotated traits that have a method of this name.
fn traits_with(method: &Ident) -> Vec<ItemTrait> {
    let name = method.to_string();
    let all = whole_crate();
    let candidates = all
        .all(Keyword::Trait)
        .filter(|it| it.mentions("differentiate") && it.mentions(&name));
    let has_it = |item: &TraitItem| matches!(item, TraitItem::Fn(own) if own.sig.ident == *method);
    candidates
        .filter_map(|it| syn::parse_str::<ItemTrait>(&it.text).ok())
        .filter(|it| it.items.iter().any(has_it))
        .collect()
}

/// Whether every method of this name has this receiver, written without blanks.
fn all_take(name: &Ident, receiver: &str) -> bool {
    let start = format!("({receiver}");
    let takes = |it: &Rc<Declaration>| it.text.replace(char::is_whitespace, "").contains(&start);
    functions(name).iter().filter(|it| it.is_nested).all(takes)
}

pub fn takes_mut_self(method: &syn::Signature) -> bool {
    let kind = method.receiver().map(|it| &it.kind);
    matches!(kind, Some(syn::ReceiverKind::Reference(_, _, Some(_))))
}

/// The signature of an annotated trait's method, if every method of this name takes `&self`.
pub fn trait_method(name: &Ident) -> Option<syn::Signature> {
    if !all_take(name, "&self") {
        return None;
    }
    traits_with(name)
        .pop()?
        .items
        .into_iter()
        .find_map(|item| match item {
            TraitItem::Fn(method) if method.sig.ident == *name => Some(method.sig),
            _ => None,
        })
}

/// Whether the crate has objects of this trait, and only impls that a blanket impl could cover.
pub fn is_object(declaration: &ItemTrait) -> bool {
    let (name, all) = (declaration.ident.to_string(), whole_crate());
    let names_it = |it: &Rc<Declaration>| {
        let path = it.text["dyn".len()..]
            .split(['+', '<', '>', '(', ')', ',', '=', ';', '{', ']'])
            .next();
        path.and_then(|path| path.rsplit(':').next()).map(str::trim) == Some(&name)
    };
    let is_unsized = |it: &Rc<Declaration>| {
        let block = syn::parse_str::<syn::ItemImpl>(&format!("{}}}", it.text)).ok();
        block.is_none_or(|block| match &*block.self_ty {
            Type::Path(ty) if let Some(own) = ty.path.get_ident() => {
                own == "str"
                    || it.mentions("?")
                        && block
                            .generics
                            .type_params()
                            .any(|param| param.ident == *own)
            }
            other => {
                block.trait_.is_some() && matches!(other, Type::Slice(_) | Type::TraitObject(_))
            }
        })
    };
    let of_kind = |keyword| all.all(keyword).filter(|it| it.mentions(&name));
    declaration.generics.params.is_empty()
        && declaration
            .items
            .iter()
            .all(|item| matches!(item, TraitItem::Fn(_)))
        && of_kind(Keyword::Dyn).any(names_it)
        && of_kind(Keyword::Trait).filter(|it| it.name == name).count() == 1
        && !of_kind(Keyword::Impl).any(is_unsized)
}

/// Whether the trait has an annotated impl for a slice of one type, and the crate has no objects of it.
pub fn is_for_slices(name: &Ident) -> bool {
    let (name, all) = (name.to_string(), whole_crate());
    let is_for_slice = |(it, block): &(Rc<Declaration>, syn::ItemImpl)| {
        it.is_annotated
            && block.generics.params.is_empty()
            && matches!(*block.self_ty, Type::Slice(_))
    };
    let of_kind = |keyword| all.all(keyword).filter(|it| it.mentions(&name));
    of_kind(Keyword::Impl).any(|it| it.is_annotated && it.text.contains('['))
        && of_kind(Keyword::Dyn).next().is_none()
        && of_kind(Keyword::Trait).filter(|it| it.name == name).count() == 1
        && impls_of(&name).iter().any(is_for_slice)
}

/// What a method that may be called on an object does with it.
#[derive(Clone, Copy, PartialEq)]
pub enum ObjectMethod {
    ReadsConstant,
    Reads,
    Writes,
}

pub fn object_method(name: &Ident) -> Option<ObjectMethod> {
    let traits = traits_with(name);
    if !traits.iter().any(carries_derivatives) {
        let is_of_object = matches!(&traits[..], [only] if is_object(only));
        (is_of_object && all_take(name, "&self")).then_some(ObjectMethod::ReadsConstant)
    } else if all_take(name, "&self") {
        Some(ObjectMethod::Reads)
    } else {
        all_take(name, "&mutself").then_some(ObjectMethod::Writes)
    }
}

/// The crate's trait at `path`, if no attribute of it could be `#[differentiate]`.
pub fn plain_trait(path: &syn::Path) -> Option<ItemTrait> {
    let name = &path.segments.last()?.ident;
    let is_near = path.segments.len() == 1
        || ["crate", "self", "super"].contains(&&*path.segments[0].ident.to_string());
    let is_inert = |it: &syn::Attribute| ["doc", "allow"].iter().any(|own| it.path().is_ident(own));
    let is_as_written = items_named(&name.to_string())
        .iter()
        .all(|it| !it.is_in_macro);
    trait_named(name).filter(|it| is_near && is_as_written && it.attrs.iter().all(is_inert))
}

/// Whether the crate's trait of this name has `second_order` on all its methods.
pub fn is_of_second_order(name: &Ident) -> bool {
    let asks = |it: &syn::Attribute| {
        let word = Ident::new("second_order", name.span());
        it.path()
            .segments
            .last()
            .is_some_and(|last| last.ident == "differentiate")
            && crate::signature::types::mentions(&it.meta, &word)
    };
    trait_named(name).is_some_and(|it| it.attrs.iter().any(asks))
}

/// Whether an annotated trait has a function of this name, and no impl of anything else has a plain one.
pub fn is_annotated_in_traits(name: &Ident) -> bool {
    let found = functions(name);
    if !found.iter().any(|it| it.is_nested && !it.is_in_impl) {
        return false;
    }
    let traits = Vec::from_iter(traits_with(name).iter().map(|it| it.ident.to_string()));
    let is_of_one = |block: &Rc<Declaration>| {
        block.mentions("for") && traits.iter().any(|it| block.mentions(it))
    };
    !traits.is_empty()
        && (found.iter()).all(|it| it.is_annotated || it.block.as_ref().is_none_or(is_of_one))
}

/// Whether `owner::name` seems to be such a function.
pub fn is_trait_function(owner: &str, name: &Ident) -> bool {
    let has_impl = |it: &ItemTrait| {
        annotated_impls(&it.ident.to_string())
            .iter()
            .any(|ty| ty == owner)
    };
    is_annotated_in_traits(name) && (owner == "Self" || traits_with(name).iter().any(has_impl))
}

/// Whether the crate has objects of any annotated trait.
pub fn has_objects() -> bool {
    let all = whole_crate();
    let is_named = |own: &Rc<Declaration>| all.all(Keyword::Dyn).any(|it| it.mentions(&own.name));
    all.all(Keyword::Trait)
        .any(|it| it.is_annotated && is_named(it))
}
