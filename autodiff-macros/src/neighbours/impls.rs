//! The crate's impls of traits.

use std::rc::Rc;

use quote::ToTokens;
use syn::{Ident, ItemImpl, Type};

use super::files::{functions, items_named, module_of, whole_crate};
use super::modules::own_module;
use super::scan::{Declaration, Keyword};
use crate::signature::types;

pub fn impls_of(name: &str) -> Vec<(Rc<Declaration>, ItemImpl)> {
    let parse = |it: &Rc<Declaration>| {
        let block = syn::parse_str::<ItemImpl>(&format!("{}}}", it.text)).ok()?;
        let is_of_it = block.trait_.as_ref()?.0.segments.last()?.ident == name;
        is_of_it.then(|| (it.clone(), block))
    };
    let all = whole_crate();
    all.all(Keyword::Impl)
        .filter(|it| it.mentions(name))
        .filter_map(parse)
        .collect()
}

/// The name of the type in each annotated impl of a trait.
pub fn annotated_impls(of: &str) -> Vec<String> {
    if !whole_crate()
        .all(Keyword::Impl)
        .any(|it| it.is_annotated && it.mentions(of))
    {
        return Vec::new();
    }
    let annotated = impls_of(of).into_iter().filter(|(it, _)| it.is_annotated);
    let name = |ty: &Type| types::last_segment(ty).map_or(String::new(), |it| it.ident.to_string());
    annotated.map(|(_, block)| name(&block.self_ty)).collect()
}

/// Whether `expr` is a literal or a call that gives a type with an impl of `Iterator`.
pub fn makes_own_iterator(expr: &syn::Expr) -> bool {
    let (path, name) = match expr {
        syn::Expr::Struct(literal) => (Some(&literal.path), None),
        syn::Expr::MethodCall(call) => (None, Some(&call.method)),
        syn::Expr::Call(call) if let syn::Expr::Path(function) = &*call.func => {
            let path = &function.path;
            (Some(path), path.segments.last().map(|last| &last.ident))
        }
        _ => return false,
    };
    let is_made = |own: &Ident| {
        let is_named = path.is_some_and(|path| path.segments.iter().any(|it| it.ident == *own));
        let own = own.to_string();
        let is_member = |it: &Declaration| it.block.as_ref().is_some_and(|it| it.mentions(&own));
        let gives_it = |it: &Rc<Declaration>| {
            let output = it.text.rsplit_once("->").map_or("", |it| it.1.trim_start());
            let word = (output.split(|it: char| !it.is_alphanumeric() && it != '_')).next();
            word == Some(&own) || word == Some("Self") && is_member(it)
        };
        let mut found = name.map_or(Vec::new(), functions);
        found.retain(|it| !is_named || is_member(it));
        if found.is_empty() {
            is_named
        } else {
            found.iter().all(gives_it)
        }
    };
    let mut blocks = impls_of("Iterator").into_iter();
    blocks.any(|(_, it)| types::last_segment(&it.self_ty).is_some_and(|it| is_made(&it.ident)))
}

/// The types beside a trait that have a plain impl of it, and whose only `method` is the trait's.
pub fn plain_implementors(of: &Ident, method: &Ident) -> Vec<Ident> {
    let name = of.to_string();
    let is_of_trait = |it: &Rc<Declaration>| {
        it.block
            .as_ref()
            .is_none_or(|block| block.mentions(&name) && block.mentions("for"))
    };
    let namesakes = functions(method);
    if !namesakes.iter().all(is_of_trait)
        || namesakes.iter().filter(|it| !it.is_in_impl).count() > 1
    {
        return Vec::new();
    }
    let is_beside = |it: &Rc<Declaration>| {
        !it.is_nested
            && !it.is_in_macro
            && !it.text.contains("cfg")
            && Some(module_of(it)) == own_module()
    };
    let implementor = |(declaration, block): (Rc<Declaration>, ItemImpl)| {
        let ty = types::ident(&block.self_ty)
            .filter(|_| block.attrs.is_empty() && block.generics.params.is_empty())?;
        let is_own = matches!(&items_named(&ty.to_string())[..], [only] if matches!(only.keyword, Keyword::Struct | Keyword::Enum) && is_beside(only));
        (is_own && is_beside(&declaration)).then(|| ty.clone())
    };
    let is_at_hand = matches!(&items_named(&name)[..], [only] if is_beside(only));
    impls_of(&name)
        .into_iter()
        .filter(|_| is_at_hand)
        .filter_map(implementor)
        .collect()
}

/// The line and the trait of the first annotated impl for a type, in the type's own module.
pub fn first_impl_beside(name: &Ident) -> Option<(usize, syn::Path)> {
    let (text, all) = (name.to_string(), whole_crate());
    let [declaration] = &items_named(&text)[..] else {
        return None;
    };
    let is_certain =
        |it: &Declaration| !it.is_nested && !it.is_in_macro && !it.text.contains("cfg");
    let of_trait = |it: &Rc<Declaration>| {
        let block = syn::parse_str::<ItemImpl>(&format!("{}}}", it.text)).ok()?;
        let is_beside = is_certain(it) && module_of(it) == module_of(declaration);
        let is_for_it = types::ident(&block.self_ty) == Some(name);
        (is_for_it && is_beside).then_some((it.line, block.trait_?.0))
    };
    all.all(Keyword::Impl)
        .filter(|it| it.is_annotated && it.mentions(&text))
        .filter_map(of_trait)
        .min_by_key(|(line, path)| (*line, path.to_token_stream().to_string()))
}
