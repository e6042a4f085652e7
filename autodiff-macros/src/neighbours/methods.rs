//! The crate's methods: how they take their arguments, and those that are called under a [second name](crate::second_names).

use std::rc::Rc;

use syn::{Ident, ImplItemFn, ItemImpl, ReturnType};

use super::files::{functions, whole_crate};
use super::scan::{Declaration, Keyword};
use crate::known::Fact;
use crate::second_names::SecondName;
use crate::signature::types;

/// The type of an annotated inherent method, if that method has `second`.
fn owner_with(method: &Rc<Declaration>, second: SecondName) -> Option<Ident> {
    let block = method.block.as_ref().filter(|_| method.is_annotated)?;
    let block: ItemImpl = syn::parse_str(&format!("{}}}", block.text)).ok()?;
    let text = format!("{}{}", method.text.strip_suffix('{')?, method.body);
    let parsed: ImplItemFn = syn::parse_str(&text).ok()?;
    let has_it = SecondName::of(&parsed.sig, &parsed.block) == Some(second);
    let owner = types::last_segment(&block.self_ty)?;
    // A result of another type would come from `DerefMut`.
    let gives_another = match &parsed.sig.output {
        ReturnType::Type(_, ty) => types::exclusive_referent(ty)
            .is_some_and(|it| !types::is_named(it, &["Self", &owner.ident.to_string()])),
        ReturnType::Default => false,
    };
    (has_it && !gives_another && block.trait_.is_none()).then(|| owner.ident.clone())
}

fn signature_of(function: &Declaration) -> Option<syn::Signature> {
    let head = function.text.trim_end_matches(['{', ';']);
    let parsed = syn::parse_str::<ImplItemFn>(&format!("{head}{{}}"));
    parsed.ok().map(|own| own.sig)
}

/// Whether each method of this name takes `self` by value, and `arity` arguments.
pub fn takes_receiver(name: &Ident, arity: usize) -> bool {
    let takes_it = |it: &Rc<Declaration>| {
        signature_of(it).is_some_and(|own| {
            let kind = own.receiver().map(|receiver| &receiver.kind);
            matches!(kind, Some(syn::ReceiverKind::Value)) && own.inputs.len() == arity + 1
        })
    };
    let mut found = functions(name);
    found.retain(|it| it.mentions("self"));
    !found.is_empty() && found.iter().all(takes_it)
}

/// Whether a function of this name may take a `&mut` to an iterator.
pub fn takes_exclusive_iterator(name: &Ident) -> bool {
    let is_exclusive = |input: &syn::FnArg| matches!(input, syn::FnArg::Typed(typed) if matches!(&*typed.ty, syn::Type::Reference(to) if to.mutability.is_some()));
    let takes_one = |it: &Rc<Declaration>| {
        it.mentions("Iterator")
            && signature_of(it).is_some_and(|own| own.inputs.iter().any(is_exclusive))
    };
    functions(name).iter().any(takes_one)
}

/// Whether each function of this name takes a shared reference or a number at `position`.
pub fn only_reads_argument(name: &Ident, position: usize) -> bool {
    let reads = |input: &syn::FnArg| match input {
        syn::FnArg::Receiver(own) => matches!(own.kind, syn::ReceiverKind::Reference(_, _, None)),
        syn::FnArg::Typed(typed) => {
            matches!(&*typed.ty, syn::Type::Reference(to) if to.mutability.is_none())
                || types::is_named(&typed.ty, &["f32", "f64"])
                || types::is_discrete(&typed.ty)
        }
    };
    let found = functions(name);
    let mut signatures = found.iter().map(|it| signature_of(it));
    !found.is_empty()
        && signatures.all(|own| own.is_some_and(|own| own.inputs.get(position).is_some_and(reads)))
}

/// Whether a function of this name takes a `&mut` at `position`.
pub fn takes_exclusive(name: &Ident, position: usize) -> bool {
    let is_exclusive = |input: &syn::FnArg| match input {
        syn::FnArg::Receiver(own) => {
            matches!(own.kind, syn::ReceiverKind::Reference(_, _, Some(_)))
        }
        syn::FnArg::Typed(typed) => types::exclusive_referent(&typed.ty).is_some(),
    };
    let mut signatures = functions(name)
        .into_iter()
        .filter_map(|it| signature_of(&it));
    signatures.any(|own| own.inputs.get(position).is_some_and(is_exclusive))
}

/// Whether each method of this name changes its receiver, and returns it.
pub fn is_builder(name: &Ident) -> bool {
    let found = functions(name);
    let is_one = |it: &Rc<Declaration>| {
        it.text.contains("-> &mut") && owner_with(it, SecondName::WithoutResult).is_some()
    };
    !found.is_empty() && found.iter().all(is_one)
}

/// The types whose method of this name, which is also std's, returns `impl Iterator`.
pub fn iterator_owners(name: &Ident) -> Vec<Ident> {
    let found = functions(name);
    let candidates = found.iter().filter(|it| it.mentions("impl"));
    candidates
        .filter_map(|it| owner_with(it, SecondName::OwnIterator))
        .collect()
}

/// Whether any name may have such owners.
pub fn has_own_iterators() -> bool {
    let is_one = |it: &Rc<Declaration>| {
        it.is_annotated && it.is_in_impl && it.mentions("impl") && Fact::Source.holds_for(&it.name)
    };
    whole_crate().all(Keyword::Fn).any(is_one)
}
