//! The annotated functions that a `fn` pointer may stand for. Only a comparison of addresses tells which.

use std::rc::Rc;

use proc_macro2::Span;
use quote::ToTokens;
use syn::{FnArg, Ident, Path, Type};

use super::files::{functions, module_of, whole_crate};
use super::modules::{own_module, path_to};
use super::scan::{Declaration, Keyword};

pub struct Pointee {
    pub path: Path,
    pub inputs: Vec<Type>,
    /// The type of a pointer to it, without spaces.
    pub pointer: String,
    /// Whether the body at hand names it, or a table that has it.
    pub is_near: bool,
    pub detaches: bool,
}

/// A scan takes a pointer's type for a function that is named `(`.
fn has_pointer_types() -> bool {
    whole_crate().named("(").any(|it| it.keyword == Keyword::Fn)
}

fn signature(function: &Declaration) -> Option<syn::Signature> {
    let parsed = syn::parse_str::<syn::ItemFn>(&format!("{}}}", function.text));
    parsed.ok().map(|it| it.sig)
}

fn inputs(signature: &syn::Signature) -> Vec<Type> {
    let ty = |input: &FnArg| match input {
        FnArg::Typed(typed) => Some((*typed.ty).clone()),
        FnArg::Receiver(_) => None,
    };
    signature.inputs.iter().filter_map(ty).collect()
}

fn pointer_to(signature: &syn::Signature) -> String {
    let (inputs, output) = (inputs(signature), &signature.output);
    quote::quote!(fn(#(#inputs),*) #output)
        .to_string()
        .replace(' ', "")
}

fn names_as_value(pieces: &[&str], name: &str) -> bool {
    let is_value = |it: &[&str]| {
        it[1] == name && !matches!(it[0], "." | "fn" | "let") && !matches!(it[2], "(" | ":" | ".")
    };
    pieces.windows(3).any(is_value)
}

/// Whether the crate keeps or returns pointers of this function's type, and names it without calling it.
pub fn is_pointed_to(function: &syn::Signature) -> bool {
    if !has_pointer_types() {
        return false;
    }
    let (all, pointer, name) = (
        whole_crate(),
        pointer_to(function),
        function.ident.to_string(),
    );
    let having = |keyword, part: &str| {
        (all.all(keyword))
            .any(|it| it.mentions("fn") && it.text.replace(char::is_whitespace, "").contains(part))
    };
    let is_kept = [Keyword::Other, Keyword::Struct, Keyword::Enum]
        .into_iter()
        .any(|it| having(it, &pointer))
        || having(Keyword::Fn, &format!("->{pointer}"));
    let mut users = all.all(Keyword::Other).chain(all.all(Keyword::Fn));
    is_kept
        && users.any(|it| {
            (it.mentions(&name) || it.body.contains(&name)) && names_as_value(&it.pieces(), &name)
        })
}

/// Those with this many parameters that `body` can name.
pub fn pointees(arity: usize, body: &syn::Block, span: Span) -> Vec<Pointee> {
    let (all, here) = (whole_crate(), own_module().unwrap_or_default());
    let text = body.to_token_stream().to_string();
    let own = super::scan::pieces(&text);
    let tables = Vec::from_iter(
        all.all(Keyword::Other)
            .filter(|it| own.contains(&&*it.name)),
    );
    let pointee = |function: &Rc<Declaration>| {
        let signature = signature(function)
            .filter(|it| it.inputs.len() == arity && it.generics.params.is_empty())?;
        let is_near = names_as_value(&own, &function.name)
            || tables
                .iter()
                .any(|it| names_as_value(&it.pieces(), &function.name));
        let is_visible = function.mentions("pub") || here.starts_with(&module_of(function));
        (is_visible && (is_near || is_pointed_to(&signature))).then_some(())?;
        Some(Pointee {
            path: path_to(function, &function.name, span)?,
            inputs: inputs(&signature),
            pointer: pointer_to(&signature),
            is_near,
            detaches: function.body.contains("detach"),
        })
    };
    let free = (all.all(Keyword::Fn))
        .filter(|it| it.is_annotated && !it.is_nested && !it.is_in_macro && !it.mentions("cfg"));
    let mut found = Vec::from_iter(free.filter_map(pointee));
    found.sort_by_cached_key(|it| it.path.to_token_stream().to_string());
    found
}

/// The position and the type of each parameter that is a pointer, in the one annotated function of this name.
pub fn pointer_parameters(name: &Ident) -> Vec<(usize, syn::TypeFnPtr)> {
    let found = if has_pointer_types() {
        functions(name)
    } else {
        Vec::new()
    };
    let [only] = &found[..] else {
        return Vec::new();
    };
    let inputs = signature(only)
        .filter(|_| only.is_annotated)
        .map_or(Vec::new(), |it| inputs(&it));
    let pointer = |(position, ty)| match ty {
        Type::FnPtr(pointer) => Some((position, pointer)),
        _ => None,
    };
    inputs.into_iter().enumerate().filter_map(pointer).collect()
}
