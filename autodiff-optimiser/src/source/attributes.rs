//! What an item's attributes may do to it.

use syn::Attribute;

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

pub fn named<'a>(attributes: &'a [Attribute], name: &str) -> impl Iterator<Item = &'a Attribute> {
    attributes.iter().filter(move |attribute| {
        let last = attribute.path().segments.last();
        last.is_some_and(|last| last.ident == name)
    })
}
