//! The crate's traits.

use std::rc::Rc;

use syn::{Ident, ItemTrait, TraitItem, Type};

use super::files::{functions, items_named, whole_crate};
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

/// The signature of an annotated trait's method, if every method of this name takes `&self`.
pub fn trait_method(name: &Ident) -> Option<syn::Signature> {
    let borrows =
        |it: &Rc<Declaration>| it.text.replace(char::is_whitespace, "").contains("(&self");
    if !functions(name)
        .iter()
        .filter(|it| it.is_nested)
        .all(borrows)
    {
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

/// Whether a method of this name may be called on an object.
pub fn is_object_method(name: &Ident) -> bool {
    matches!(&traits_with(name)[..], [only] if is_object(only)) && trait_method(name).is_some()
}
