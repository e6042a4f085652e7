//! What an item's attributes may do to it.

use syn::punctuated::Punctuated;
use syn::{Attribute, Path, Token};

use crate::among;

/// Whether an attribute surely leaves its item's meaning as it is written.
pub fn is_inert(attribute: &Attribute) -> bool {
    const INERT: &str = "doc allow expect warn deny forbid inline cold must_use track_caller repr non_exhaustive \
        deprecated no_mangle unsafe automatically_derived macro_use path derive default serde skip differentiate \
        differentiable derivative";
    let name = attribute.path().segments.last();
    // The fields of a packed struct cannot be borrowed.
    name.is_some_and(|name| among(&name.ident.to_string(), INERT))
        && !has_attribute(std::slice::from_ref(attribute), "repr", "packed")
}

/// Whether there is an attribute of this name, and with `word` among its arguments unless that is empty.
pub fn has_attribute(attributes: &[Attribute], name: &str, word: &str) -> bool {
    let has_word = |attribute: &Attribute| {
        let arguments = attribute
            .meta
            .require_list()
            .into_iter()
            .flat_map(|list| list.tokens.clone());
        word.is_empty() || arguments.into_iter().any(|token| token.to_string() == word)
    };
    named(attributes, name).any(has_word)
}

/// Whether a derive has just this name, or a path to it through std.
pub fn derives_by_std_name(attributes: &[Attribute], name: &str) -> bool {
    let is_it = |path: Path| {
        let names = Vec::from_iter(path.segments.iter().map(|own| own.ident.to_string()));
        names.last().is_some_and(|last| last == name)
            && (names.len() == 1 || among(&names[0], "std core"))
    };
    let lists = named(attributes, "derive").filter_map(|own| {
        own.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)
            .ok()
    });
    lists.flatten().any(is_it)
}

pub fn named<'a>(attributes: &'a [Attribute], name: &str) -> impl Iterator<Item = &'a Attribute> {
    attributes.iter().filter(move |attribute| {
        let last = attribute.path().segments.last();
        last.is_some_and(|last| last.ident == name)
    })
}

#[test]
fn a_derive_of_another_crate_is_not_that_of_std() {
    let attribute = syn::parse_quote!(#[derive(Clone, core::cmp::Ord, other::Default)]);
    let is_of_std = |name| derives_by_std_name(std::slice::from_ref(&attribute), name);
    assert_eq!(
        ["Clone", "Ord", "Default"].map(is_of_std),
        [true, true, false]
    );
}
