//! The crate's functions.

use std::rc::Rc;

use syn::Ident;

use super::files::{functions, items_named, module_of, own_file, whole_crate};
use super::modules::own_module;
use super::scan::{Declaration, Keyword, pieces};
use crate::known::Fact;
use crate::second_names::SecondName;

/// Whether a capitalised name is that of a function, and not of a tuple struct or a variant.
pub fn is_function(name: &Ident) -> bool {
    let name = name.to_string();
    let found = items_named(&name);
    !found.is_empty()
        && found.iter().all(|it| it.keyword == Keyword::Fn)
        && !whole_crate()
            .all(Keyword::Enum)
            .any(|it| it.mentions(&name))
}

/// Whether the function whose name this is stands directly in an `impl` block.
pub fn is_in_impl(name: &Ident) -> bool {
    let (text, line) = (name.to_string(), name.span().start().line);
    own_file()
        .named(&text)
        .any(|it| it.is_in_impl && it.line == line)
}

/// That of the one annotated free function of this name.
pub fn free_signature(name: &Ident) -> Option<syn::Signature> {
    let [only] = &items_named(&name.to_string())[..] else {
        return None;
    };
    let text = (only.is_annotated).then(|| format!("{}}}", only.text))?;
    syn::parse_str::<syn::ItemFn>(&text).ok().map(|it| it.sig)
}

/// Whether an annotated function of this name returns a `Result`.
pub fn is_fallible(name: &Ident) -> bool {
    functions(name)
        .iter()
        .any(|it| it.mentions("Result") && (it.is_annotated || it.is_nested && !it.is_in_impl))
}

/// Whether each function of this name is annotated, and returns `impl Iterator`.
pub fn returns_iterator(name: &Ident) -> bool {
    if SecondName::names_own_iterator(name) {
        return true;
    }
    let gives_items = |it: &Rc<Declaration>| {
        let output = it
            .text
            .rsplit_once("->")
            .map_or("", |(_, output)| output.trim());
        it.is_annotated && output.starts_with("impl") && output.contains("Iterator")
    };
    let found = functions(name);
    if found.is_empty() {
        return false;
    }
    let is_std = [Fact::Source, Fact::Adapter, Fact::SharedAdapter]
        .iter()
        .any(|fact| fact.holds_for(name));
    !is_std && found.iter().all(gives_items)
}

/// Whether the crate has a function or a method of this name.
pub fn has_function(name: &Ident) -> bool {
    !functions(name).is_empty()
}

/// Whether a type of the crate has a method of this name outside any trait.
pub fn has_inherent(name: &Ident) -> bool {
    let is_inherent = |it: &Rc<Declaration>| {
        it.block
            .as_ref()
            .is_some_and(|block| !block.mentions("for"))
    };
    functions(name).iter().any(is_inherent)
}

/// Whether each method of this name is annotated, and takes `&mut self`.
pub fn changes_receiver(name: &Ident) -> bool {
    let found = functions(name);
    !found.is_empty() && (found.iter()).all(|it| it.is_annotated && it.text.contains("&mut self"))
}

/// How many parameters the function of this name has, if the attribute's own module declares it.
pub fn parameter_count(name: &Ident) -> Option<usize> {
    let text = name.to_string();
    let [only] = &items_named(&text)[..] else {
        return None;
    };
    let is_certain = only.keyword == Keyword::Fn
        && !(only.is_nested || only.is_in_macro || only.text.contains("cfg"))
        && only.is_annotated
        && !own_file().all(Keyword::Use).any(|it| it.mentions(&text))
        && Some(module_of(only)) == own_module();
    let parsed =
        syn::parse_str::<syn::ItemFn>(&format!("{}}}", is_certain.then_some(&only.text)?)).ok()?;
    Some(parsed.sig.inputs.len())
}

/// Whether each function of this name can take a closure only as a trait that closures implement.
pub fn takes_closures_as_trait(name: &Ident) -> bool {
    let has_closures = |it: &Declaration| {
        ["Fn", "FnMut", "FnOnce"]
            .iter()
            .any(|word| it.mentions(word))
    };
    let (all, found) = (whole_crate(), functions(name));
    let is_for_closures = |own: &&Rc<Declaration>| {
        let mut blocks = all.all(Keyword::Impl);
        blocks.any(|it| it.mentions(&own.name) && it.mentions("for") && has_closures(it))
    };
    let takes_one = |function: &Rc<Declaration>| {
        let mut bounds = all
            .all(Keyword::Trait)
            .filter(|it| function.mentions(&it.name));
        !has_closures(function)
            && !function.text.contains("fn(")
            && bounds.any(|it| is_for_closures(&it))
    };
    !found.is_empty() && found.iter().all(takes_one)
}

/// Whether each function of this name is a plain, inherent method that takes `&self` and gives a `usize` or a `bool`.
/// Other crates may have the name too, so it must be marked `skip`, unless it `is_on_self`.
pub fn only_counts(name: &Ident, is_on_self: bool) -> bool {
    let counts = |it: &Rc<Declaration>| {
        let pieces = pieces(&it.text);
        !it.is_annotated
            && (is_on_self || it.mentions("skip"))
            && it
                .block
                .as_ref()
                .is_some_and(|block| !block.mentions("for"))
            && pieces.windows(3).any(|it| it == ["(", "&", "self"])
            && matches!(pieces[..], [.., ">", "usize" | "bool", "{"])
    };
    let found = functions(name);
    !found.is_empty() && found.iter().all(counts)
}
