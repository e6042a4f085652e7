//! Brings a function's generics into a form that its siblings can extend.

use std::mem;

use autodiff_source::visit::{self, Visit};
use autodiff_source::visit_mut::{self, VisitMut};
use proc_macro2::Span;
use quote::{ToTokens, format_ident};
use syn::punctuated::Punctuated;
use syn::{
    GenericArgument, Generics, Ident, Lifetime, PathArguments, ReturnType, Token, TraitBound, Type,
    TypeParamBound, WherePredicate, parse_quote,
};

use super::implied::Bound;
use super::{ClosureType, Param, Role, types};
use crate::foreign::{may_have_view, set_view_lifetimes};

type Bounds = Punctuated<TypeParamBound, Token![+]>;

/// Traits that only `f32` and `f64` implement in practice.
const FLOAT_TRAITS: &[&str] = &["Float", "FloatCore", "Real", "RealField", "NdFloat"];
const CLOSURE_TRAITS: &[&str] = &["Fn", "FnMut", "FnOnce"];

/// Writes `Reader<'_>` for a `Reader` of the crate's that borrows. `outer` are the generics of the block.
pub fn show_hidden_lifetimes(signature: &mut syn::Signature, outer: &Generics) {
    struct Show(Vec<Ident>);
    impl VisitMut for Show {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            visit_mut::visit_type_mut(self, ty);
            let Type::Path(syn::TypePath {
                qself: None, path, ..
            }) = ty
            else {
                return;
            };
            if self.0.contains(&path.segments[0].ident) {
                return;
            }
            let count = crate::neighbours::lifetime_count(path);
            let Some(last) = path.segments.last_mut().filter(|_| count > 0) else {
                return;
            };
            let given = match &last.arguments {
                PathArguments::AngleBracketed(angled) => Vec::from_iter(&angled.args),
                _ => Vec::new(),
            };
            if !matches!(given.first(), Some(GenericArgument::Lifetime(_))) {
                let elided = vec![Lifetime::new("'_", last.ident.span()); count];
                last.arguments =
                    PathArguments::AngleBracketed(parse_quote!(<#(#elided,)* #(#given),*>));
            }
        }
    }
    let mut params = [outer, &signature.generics].map(value_params).concat();
    params.push(Ident::new("Self", Span::call_site()));
    let mut show = Show(params);
    show.visit_generics_mut(&mut signature.generics);
    for input in &mut signature.inputs {
        if let syn::FnArg::Typed(typed) = input {
            show.visit_type_mut(&mut typed.ty);
        }
    }
    if let ReturnType::Type(_, output) = &mut signature.output {
        show.visit_type_mut(output);
    }
}

/// Turns `impl Trait`, `&dyn Fn(..)` and `fn(..)` parameters into named type parameters.
pub fn name_anonymous_types(params: &mut [Param], generics: &mut Generics) {
    let mut declare = |bounds: Bounds| -> Type {
        let name = format_ident!("__Type{}", generics.params.len());
        generics.params.push(parse_quote!(#name: #bounds));
        parse_quote!(#name)
    };
    for param in params {
        if let Some(bounds) = erased_closure_bounds(&param.ty) {
            let named = declare(bounds);
            param.ty = match types::bare(&param.ty) {
                Type::Reference(syn::TypeReference {
                    lifetime,
                    mutability,
                    ..
                }) => {
                    parse_quote!(&#lifetime #mutability #named)
                }
                _ => named,
            };
        }
        types::rewrite(&mut param.ty, &mut |ty| match ty {
            Type::ImplTrait(anonymous) => *ty = declare(mem::take(&mut anonymous.bounds)),
            Type::Paren(paren) if types::ident(&paren.elem).is_some() => {
                *ty = (*paren.elem).clone()
            }
            _ => {}
        });
    }
}

fn erased_closure_bounds(ty: &Type) -> Option<Bounds> {
    match types::referent(ty) {
        Type::TraitObject(object) if object.bounds.iter().any(|b| closure_bound(b).is_some()) => {
            let bounds = &object.bounds;
            Some(parse_quote!(?Sized + #bounds))
        }
        Type::FnPtr(syn::TypeFnPtr {
            lifetimes,
            inputs,
            output,
            ..
        }) => {
            let inputs = inputs.iter().map(|input| &input.ty);
            Some(
                parse_quote!(#lifetimes ::core::ops::Fn(#(#inputs),*) #output + ::core::marker::Copy),
            )
        }
        _ => None,
    }
}

/// Spells out the lifetime that the result borrows, because the extra parameters of a sibling
/// would make elision ambiguous.
pub fn name_returned_lifetime(params: &mut [Param], output: &mut Type, generics: &mut Generics) {
    let is_elided = |lifetime: &Lifetime| lifetime.ident == "_";
    let borrows_self =
        |param: &Param| param.name == "self" && matches!(param.ty, Type::Reference(_));
    let written: Vec<Lifetime> = params
        .iter()
        .flat_map(|param| types::lifetimes(&param.ty))
        .collect();
    // A result can borrow without saying so only if the parameters have just one lifetime, which may be a view's.
    let has_one = written.len() == 1
        || written.is_empty() && params.iter().any(|param| may_have_view(&param.ty));
    let may_borrow =
        types::lifetimes(output).iter().any(is_elided) || has_one && may_have_view(output);
    if !may_borrow || params.iter().any(borrows_self) {
        return;
    }
    let name = written
        .first()
        .filter(|written| !is_elided(written))
        .cloned()
        .unwrap_or_else(|| {
            let fresh = Lifetime::new("'__returned", Span::call_site());
            generics.params.insert(0, parse_quote!(#fresh));
            fresh
        });
    for ty in params.iter_mut().map(|param| &mut param.ty).chain([output]) {
        types::edit_lifetimes(ty, &mut |lifetime| {
            if is_elided(lifetime) {
                *lifetime = name.clone();
            }
        });
        set_view_lifetimes(ty, &name);
    }
}

/// Gives closure parameters their role, and takes their `Fn` bounds out of `generics`.
pub fn extract_closures(params: &mut [Param], generics: &mut Generics) {
    let written = generics.clone();
    for param in params {
        let Some(name) = types::ident(types::referent(&param.ty)).cloned() else {
            continue;
        };
        let closure = bounds_of(&written, &name).find_map(|bound| closure_type(&name, bound));
        if let Some(closure) = closure {
            param.role = Role::Closure(Box::new(closure));
            remove_closure_bounds(generics, &name);
        }
    }
}

fn closure_type(name: &Ident, bound: &TypeParamBound) -> Option<ClosureType> {
    let bound = closure_bound(bound)?;
    let PathArguments::Parenthesized(arguments) = &bound.path.segments.last()?.arguments else {
        return None;
    };
    let stem = name.to_string();
    let stem = stem.trim_start_matches('_');
    Some(ClosureType {
        inputs: arguments
            .inputs
            .iter()
            .map(|input| input.ty.clone())
            .collect(),
        output: match &arguments.output {
            ReturnType::Default => parse_quote!(()),
            ReturnType::Type(_, ty) => (**ty).clone(),
        },
        env: format_ident!("__{stem}Env"),
        tangent_env: format_ident!("__{stem}TangentEnv"),
        sweep: format_ident!("__{stem}Sweep"),
        generic: name.clone(),
        bound: bound.clone(),
    })
}

fn remove_closure_bounds(generics: &mut Generics, name: &Ident) {
    let remove = |bounds: &mut Bounds| {
        let all = mem::take(bounds).into_iter();
        *bounds = all.filter(|bound| closure_bound(bound).is_none()).collect();
    };
    for param in generics
        .type_params_mut()
        .filter(|param| param.ident == *name)
    {
        remove(&mut param.bounds);
    }
    for predicate in &mut generics.make_where_clause().predicates {
        if let WherePredicate::Type(predicate) = predicate
            && types::ident(&predicate.bounded_ty) == Some(name)
        {
            remove(&mut predicate.bounds);
        }
    }
}

pub fn floats(scopes: [&Generics; 2], implied: &[Bound]) -> Vec<Ident> {
    let is_float = |name: &&Ident| {
        let mut bounds = scopes.iter().flat_map(|scope| bounds_of(scope, name));
        let is_for_floats = |bound: &TraitBound| {
            (bound.path.segments.last()).is_some_and(|last| !has_own_float_methods(&last.ident))
        };
        bounds.any(|bound| trait_named(bound, FLOAT_TRAITS).is_some_and(is_for_floats))
            || implied.iter().any(|it| {
                types::ident(&it.on) == Some(name)
                    && it.by.ident == "Float"
                    && !has_own_float_methods(&it.by.ident)
            })
    };
    let declared = scopes.iter().flat_map(|scope| scope.type_params());
    declared
        .map(|param| &param.ident)
        .filter(is_float)
        .cloned()
        .collect()
}

/// Whether the trait is the crate's, and declares methods that would clash with those of a float.
fn has_own_float_methods(name: &Ident) -> bool {
    let clashes = |item: &syn::TraitItem| matches!(item, syn::TraitItem::Fn(own) if crate::known::is_float_method(&own.sig.ident));
    crate::neighbours::trait_named(name).is_some_and(|it| it.items.iter().any(clashes))
}

/// The shadow of a map keeps its keys, so they may borrow only for `'static`.
pub fn make_keys_static(params: &mut [Param]) {
    let fix = &mut |ty: &mut Type| {
        if types::is_named(ty, &["HashMap", "BTreeMap"])
            && let Type::Path(map) = ty
            && let Some(last) = map.path.segments.last_mut()
            && let PathArguments::AngleBracketed(angled) = &mut last.arguments
            && let Some(GenericArgument::Type(key)) = angled.args.first_mut()
        {
            types::edit_lifetimes(key, &mut |lifetime| {
                *lifetime = Lifetime::new("'static", lifetime.span());
            });
        }
    };
    for param in params.iter_mut().filter(|it| it.is_differentiated()) {
        types::rewrite(&mut param.ty, fix);
    }
}

pub fn iterator_item<'a>(scopes: [&'a Generics; 2], name: &Ident) -> Option<&'a Type> {
    item_among(scopes.iter().flat_map(|scope| bounds_of(scope, name)))
}

/// The `T` of `impl Iterator<Item = T>`.
pub fn opaque_item(ty: &Type) -> Option<&Type> {
    match ty {
        Type::ImplTrait(opaque) => item_among(opaque.bounds.iter())
            .filter(|item| types::find(item, |it| matches!(it, Type::ImplTrait(_))).is_none()),
        _ => None,
    }
}

fn item_among<'a>(mut bounds: impl Iterator<Item = &'a TypeParamBound>) -> Option<&'a Type> {
    let iterators = [
        "Iterator",
        "IntoIterator",
        "ExactSizeIterator",
        "DoubleEndedIterator",
    ];
    bounds.find_map(|bound| {
        let last = trait_named(bound, &iterators)?.path.segments.last()?;
        let PathArguments::AngleBracketed(angled) = &last.arguments else {
            return None;
        };
        match angled.args.first()? {
            GenericArgument::AssocType(item) => Some(&item.ty),
            _ => None,
        }
    })
}

/// Whether the one mention of `name` is `for .. in name` or `name.into_iter()`, outside any closure.
pub fn is_only_iterated(name: &Ident, body: &syn::Block) -> bool {
    struct Find<'a>(&'a Ident, bool);
    impl Visit<'_> for Find<'_> {
        fn visit_expr(&mut self, expr: &syn::Expr) {
            let items = match expr {
                syn::Expr::Closure(_) => return,
                syn::Expr::ForLoop(repeat) => Some(&*repeat.expr),
                syn::Expr::MethodCall(call) if call.method == "into_iter" => Some(&*call.receiver),
                _ => None,
            };
            self.1 |= matches!(items, Some(syn::Expr::Path(path)) if path.path.is_ident(self.0));
            visit::visit_expr(self, expr);
        }
    }
    let mut find = Find(name, false);
    find.visit_block(body);
    let words = crate::words::identifiers(body.to_token_stream());
    find.1 && words.into_iter().filter(|word| word == name).count() == 1
}

/// The bounds on the type parameter `name`, inline or in the `where` clause.
pub fn bounds_of<'a>(
    generics: &'a Generics,
    name: &Ident,
) -> impl Iterator<Item = &'a TypeParamBound> {
    let inline = generics
        .type_params()
        .filter(move |param| param.ident == *name);
    let predicates = generics
        .where_clause
        .iter()
        .flat_map(|clause| &clause.predicates);
    let in_clause = predicates.filter_map(move |predicate| match predicate {
        WherePredicate::Type(on) if types::ident(&on.bounded_ty) == Some(name) => Some(&on.bounds),
        _ => None,
    });
    inline.map(|param| &param.bounds).chain(in_clause).flatten()
}

pub fn closure_bound(bound: &TypeParamBound) -> Option<&TraitBound> {
    trait_named(bound, CLOSURE_TRAITS)
}

pub fn trait_named<'a>(bound: &'a TypeParamBound, names: &[&str]) -> Option<&'a TraitBound> {
    let TypeParamBound::Trait(bound) = bound else {
        return None;
    };
    let last = &bound.path.segments.last()?.ident;
    names.iter().any(|name| last == name).then_some(bound)
}

/// The type and const parameters, in order.
pub fn value_params(generics: &Generics) -> Vec<Ident> {
    let name = |param: &syn::GenericParam| match param {
        syn::GenericParam::Type(param) => Some(param.ident.clone()),
        syn::GenericParam::Const(param) => Some(param.ident.clone()),
        syn::GenericParam::Lifetime(_) => None,
    };
    generics.params.iter().filter_map(name).collect()
}
