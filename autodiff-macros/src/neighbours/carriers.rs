//! Which traits' objects carry derivatives.
//!
//! Those that do can no longer be passed to plain code, so objects stay constants unless the crate
//! seems to put a differentiated value into one. Either mistake fails to compile.

use std::collections::HashSet;
use std::rc::Rc;

use syn::{FnArg, Ident, ItemFn, ItemTrait, Pat, TraitItem, Type, TypeParamBound};

use super::files::{Index, whole_crate};
use super::impls::annotated_impls;
use super::scan::{Declaration, Keyword};
use super::traits::{is_object, takes_mut_self, trait_named};
use super::types::underived;
use crate::signature::{Options, types};

/// Whether `ty` is an object of such a trait.
pub fn is_carrying_object(ty: &Type) -> bool {
    let Type::TraitObject(object) = types::bare(ty) else {
        return false;
    };
    object.bounds.iter().any(|bound| {
        matches!(bound, TypeParamBound::Trait(bound) if carrying_trait(&bound.path).is_some())
    })
}

/// The crate's trait at `path`, if its objects carry derivatives.
pub fn carrying_trait(path: &syn::Path) -> Option<ItemTrait> {
    let name = &path.segments.last()?.ident;
    let (text, all) = (name.to_string(), whole_crate());
    all.all(Keyword::Dyn).find(|it| it.mentions(&text))?;
    trait_named(name).filter(carries_derivatives)
}

/// The one such trait that all these types implement.
pub fn carrying_trait_of(implementors: &[Ident]) -> Option<Ident> {
    let is_common = |name: &Ident| {
        let all = annotated_impls(&name.to_string());
        (implementors.iter()).all(|own| all.iter().any(|it| own == it))
    };
    let mut common = carrying_traits().into_iter().filter(is_common);
    common.next().filter(|_| common.next().is_none())
}

pub fn has_carrying_objects() -> bool {
    !carrying_traits().is_empty()
}

/// Whether an impl of `From` may make such an object.
pub fn converts_to_objects() -> bool {
    let all = whole_crate();
    (all.all(Keyword::Impl)).any(|it| it.mentions("From") && it.mentions("dyn"))
        && has_carrying_objects()
}

fn carrying_traits() -> Vec<Ident> {
    let all = whole_crate();
    let is_named = |own: &Declaration| all.all(Keyword::Dyn).any(|it| it.mentions(&own.name));
    (all.all(Keyword::Trait).filter(|it| is_named(it)))
        .filter_map(|it| syn::parse_str(&it.text).ok())
        .filter(carries_derivatives)
        .map(|it| it.ident)
        .collect()
}

pub fn carries_derivatives(declaration: &ItemTrait) -> bool {
    let (name, all) = (declaration.ident.to_string(), whole_crate());
    if let Some(&known) = all.carriers.borrow().get(&name) {
        return known;
    }
    let is_annotated = all.named(&name).any(|it| it.mentions("differentiate"));
    let carries = is_annotated && is_object(declaration) && Uses::new(declaration, &all).carry();
    all.carriers.borrow_mut().insert(name, carries);
    carries
}

struct Uses<'a> {
    all: &'a Index,
    name: String,
    /// The trait's methods that take `&mut self`.
    writers: Vec<String>,
    /// The types and functions that take or hold an object, and the trait itself.
    sinks: HashSet<String>,
    /// Those that give or hold an implementor with the derive.
    sources: HashSet<String>,
}

impl<'a> Uses<'a> {
    fn new(declaration: &ItemTrait, all: &'a Index) -> Self {
        let name = declaration.ident.to_string();
        let writers = declaration.items.iter().filter_map(|item| match item {
            TraitItem::Fn(own) if takes_mut_self(&own.sig) => Some(own.sig.ident.to_string()),
            _ => None,
        });
        let is_derived = |ty: &String| syn::parse_str(ty).is_ok_and(|ty| underived(&ty).is_none());
        let implementors = annotated_impls(&name).into_iter().filter(is_derived);
        let has_object = |it: &Declaration| names_object(&it.head(), &name);
        let holders = declarations(all).filter(|it| has_object(it));
        Self {
            all,
            writers: writers.collect(),
            sinks: with_users(all, holders.map(|it| it.name.clone()).collect()),
            sources: with_users(all, implementors.collect()),
            name,
        }
    }

    fn carry(&self) -> bool {
        let mut types = (self.all.all(Keyword::Struct)).chain(self.all.all(Keyword::Enum));
        let mut functions = self.all.all(Keyword::Fn).filter(|it| it.is_annotated);
        types.any(|it| self.is_derived_around_object(it)) || functions.any(|it| self.fills_one(it))
    }

    /// Whether the type is written with the object, or with an alias of it.
    fn has_object(&self, ty: &Type) -> bool {
        let text = types::spelling(ty);
        let pieces = super::scan::pieces(&text);
        let is_alias = |word: &&str| {
            self.sinks.contains(*word)
                && self.all.named(word).any(|it| it.keyword == Keyword::Other)
        };
        names_object(&pieces, &self.name) || pieces.iter().any(is_alias)
    }

    fn is_derived_around_object(&self, it: &Declaration) -> bool {
        if !it.mentions("Differentiable") || !self.sinks.contains(&it.name) {
            return false;
        }
        let fields = match syn::parse_str::<syn::DeriveInput>(&it.text).map(|it| it.data) {
            Ok(syn::Data::Struct(record)) => Vec::from_iter(record.fields),
            Ok(syn::Data::Enum(own)) => own.variants.into_iter().flat_map(|it| it.fields).collect(),
            _ => return false,
        };
        let is_skip =
            |it: &syn::Attribute| types::mentions(&it.meta, &quote::format_ident!("skip"));
        (fields.iter()).any(|it| self.has_object(&it.ty) && !it.attrs.iter().any(is_skip))
    }

    fn fills_one(&self, it: &Declaration) -> bool {
        let pieces = it.pieces();
        if !names_object(&pieces, &self.name) && !pieces.iter().any(|it| self.sinks.contains(*it)) {
            return false;
        }
        let Ok(mut function) = syn::parse_str::<ItemFn>(&format!("{}}}", it.text)) else {
            return false;
        };
        if matches!(&function.sig.output, syn::ReturnType::Type(_, ty) if self.has_object(ty)) {
            return true;
        }
        let options = Options::default().for_method(&mut function.attrs);
        let wrt = options.ok().and_then(|it| it.wrt);
        let is_listed = |name: &Ident| wrt.as_ref().map(|all| all.contains(name));
        let is_source = |word: &&str| self.sources.contains(*word);
        let is_of_source = (it.block.iter()).any(|block| block.head().iter().any(is_source));

        let mut constants = Vec::new();
        for input in &function.sig.inputs {
            let FnArg::Typed(input) = input else {
                continue;
            };
            let name = match &*input.pat {
                Pat::Ident(plain) => Some(&plain.ident),
                _ => None,
            };
            let (is_listed, ty) = (name.and_then(is_listed), types::spelling(&input.ty));
            if is_listed == Some(false) || types::is_discrete(&input.ty) {
                constants.extend(name.map(Ident::to_string));
            } else if is_listed == Some(true) && self.has_object(&input.ty)
                || super::scan::pieces(&ty).iter().any(is_source)
            {
                return true;
            }
        }

        let body = &pieces[it.head().len()..];
        add_constant_variables(body, &mut constants);
        (0..body.len()).any(|at| match body[at] {
            "self" => is_of_source && body.get(at + 1) != Some(&"."),
            word if is_source(&word) || word == "Self" && is_of_source => {
                matches!(body[..at], [.., "mut", _, "="]) || may_vary(&body[at + 1..], &constants)
            }
            word => {
                self.writers.iter().any(|it| it == word) && may_vary(&body[at + 1..], &constants)
            }
        })
    }
}

/// The types, the aliases and the annotated functions.
fn declarations(all: &Index) -> impl Iterator<Item = &Rc<Declaration>> {
    let functions = all.all(Keyword::Fn).filter(|it| it.is_annotated);
    let aliases = all.all(Keyword::Other).filter(|it| it.mentions("type"));
    (all.all(Keyword::Struct).chain(all.all(Keyword::Enum)))
        .chain(aliases)
        .chain(functions)
}

/// `names`, and all that is declared with one of them, at any remove.
fn with_users(all: &Index, mut names: HashSet<String>) -> HashSet<String> {
    let is_function = |name: &str| all.named(name).any(|it| it.keyword == Keyword::Fn);
    let mut pending = Vec::from_iter(names.iter().cloned());
    while let Some(name) = pending.pop() {
        if !is_function(&name) {
            let users = declarations(all).filter(|it| it.mentions(&name));
            let found = users.filter(|it| names.insert(it.name.clone()));
            pending.extend(found.map(|it| it.name.clone()));
        }
    }
    names
}

fn names_object(pieces: &[&str], name: &str) -> bool {
    let names_it = |after: &[&str]| {
        let is_in_path = |it: &&&str| **it == ":" || it.starts_with(char::is_alphabetic);
        after.iter().take_while(is_in_path).any(|it| *it == name)
    };
    (pieces.split(|it| *it == "dyn").skip(1)).any(names_it)
}

/// Whether the arguments or the fields at the start of `rest`, after any more of a path, name a
/// variable that is not among the `constants`. A function that is passed on may be given any.
fn may_vary(rest: &[&str], constants: &[String]) -> bool {
    let (mut rest, mut is_function) = (rest, false);
    while let [":", ":", member, after @ ..] = rest {
        (rest, is_function) = (after, member.starts_with(char::is_lowercase));
    }
    match rest.first() {
        Some(&"(" | &"{") => {}
        next => return is_function || next != Some(&";") && next != Some(&">"),
    }
    names_variable(rest, constants)
}

/// Adds the immutable variables that are made of `constants` alone.
fn add_constant_variables(body: &[&str], constants: &mut Vec<String>) {
    let bindings = Vec::from_iter(body.split(|it| *it == "let").skip(1));
    for binding in &bindings {
        if let [name, "=" | ":", rest @ ..] = binding
            && let Some(end) = rest.iter().position(|it| *it == ";")
            && rest[..end].iter().all(|it| !["{", "["].contains(it))
            && (bindings.iter())
                .filter(|it| it.iter().take(2).any(|own| own == name))
                .count()
                == 1
            && !names_variable(&[&["("], &rest[..end]].concat(), constants)
        {
            constants.push((*name).to_owned());
        }
    }
}

/// Whether the brackets that `rest` starts with have a variable that is not among the `constants`.
fn names_variable(rest: &[&str], constants: &[String]) -> bool {
    let mut depth = 0;
    for (at, &piece) in rest.iter().enumerate() {
        match piece {
            "(" | "{" | "[" => depth += 1,
            ")" | "}" | "]" if depth == 1 => break,
            ")" | "}" | "]" => depth -= 1,
            word if word.starts_with(char::is_lowercase)
                && !matches!(rest[..at], [.., ":", ":"] | [.., "."])
                && !matches!(rest.get(at + 1), Some(&":" | &"!" | &"("))
                && !["true", "false", "as", "f32", "f64"].contains(&word)
                && !constants.iter().any(|it| it == word) =>
            {
                return true;
            }
            _ => {}
        }
    }
    false
}
