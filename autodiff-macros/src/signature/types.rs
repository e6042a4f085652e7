//! What can be told about a type from how it is written.

use autodiff_source::visit::{self, Visit};
use autodiff_source::visit_mut::{self, VisitMut};
use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{GenericArgument, Ident, Lifetime, PathArguments, PathSegment, Type};

const DISCRETE: &[&str] = &[
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "bool",
    "char", "str", "String",
];
const DIFFERENTIABLE_CONTAINERS: &[&str] = &[
    "Vec",
    "VecDeque",
    "Option",
    "Box",
    "Rc",
    "Arc",
    "Range",
    "RangeInclusive",
];
const OTHER_CONTAINERS: &[&str] = &[
    "HashMap",
    "BTreeMap",
    "HashSet",
    "BTreeSet",
    "BinaryHeap",
    "LinkedList",
    "Cell",
    "RefCell",
    "Cow",
];

/// The type without parentheses, or the invisible ones that `macro_rules!` adds.
pub fn bare(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => bare(&group.elem),
        Type::Paren(paren) => bare(&paren.elem),
        _ => ty,
    }
}

/// The references around a type, outermost first.
pub fn layers(ty: &Type) -> impl Iterator<Item = &syn::TypeReference> {
    fn reference(ty: &Type) -> Option<&syn::TypeReference> {
        match bare(ty) {
            Type::Reference(reference) => Some(reference),
            _ => None,
        }
    }
    std::iter::successors(reference(ty), |outer| reference(&outer.elem))
}

/// The type behind any number of references.
pub fn referent(ty: &Type) -> &Type {
    match bare(ty) {
        Type::Reference(reference) => referent(&reference.elem),
        other => other,
    }
}

/// The `T` of a parameter that is a `[T]` behind references, unless a `&mut &[T]` lets its length change.
pub fn fixed_slice(ty: &Type) -> Option<&Type> {
    let can_be_repointed = exclusive_referent(ty).and_then(shared_referent).is_some();
    match referent(ty) {
        Type::Slice(slice) if !can_be_repointed => Some(&slice.elem),
        _ => None,
    }
}

/// The `T` of `&mut T`.
pub fn exclusive_referent(ty: &Type) -> Option<&Type> {
    match bare(ty) {
        Type::Reference(reference) if reference.mutability.is_some() => Some(bare(&reference.elem)),
        _ => None,
    }
}

/// The `&mut T` of `Option<&mut T>`.
pub fn optional_borrow(ty: &Type) -> Option<&Type> {
    let held = type_arguments(last_segment(ty).filter(|last| last.ident == "Option")?).next()?;
    exclusive_referent(held).map(|_| held)
}

/// The `T` of `&T`.
pub fn shared_referent(ty: &Type) -> Option<&Type> {
    match bare(ty) {
        Type::Reference(reference) if reference.mutability.is_none() => Some(bare(&reference.elem)),
        _ => None,
    }
}

/// The name of a type written as a single identifier.
pub fn ident(ty: &Type) -> Option<&Ident> {
    match bare(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.get_ident(),
        _ => None,
    }
}

pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match bare(ty) {
        Type::Path(path) => path.path.segments.last(),
        _ => None,
    }
}

/// Whether the type is a path that ends in one of `names`.
pub fn is_named(ty: &Type, names: &[&str]) -> bool {
    last_segment(ty).is_some_and(|segment| names.iter().any(|name| segment.ident == name))
}

pub fn type_arguments(segment: &PathSegment) -> impl Iterator<Item = &Type> {
    let arguments = match &segment.arguments {
        PathArguments::AngleBracketed(angled) => Some(&angled.args),
        _ => None,
    };
    arguments
        .into_iter()
        .flatten()
        .filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            _ => None,
        })
}

/// The element of a slice or a `Vec`.
pub fn element(ty: &Type) -> Option<&Type> {
    match bare(ty) {
        Type::Slice(slice) => Some(&slice.elem),
        _ if is_named(ty, &["Vec"]) => type_arguments(last_segment(ty)?).next(),
        _ => None,
    }
}

/// Integers, `bool`, `char`, strings, and containers of only these.
pub fn is_discrete(ty: &Type) -> bool {
    let is_container =
        |ty: &Type| is_named(ty, DIFFERENTIABLE_CONTAINERS) || is_named(ty, OTHER_CONTAINERS);
    is_discrete_within(ty, &is_container)
}

/// A discrete type that is known to implement `Differentiable`, with an empty gradient.
pub fn is_discrete_and_differentiable(ty: &Type) -> bool {
    is_discrete_within(ty, &|ty| is_named(ty, DIFFERENTIABLE_CONTAINERS))
}

fn is_discrete_within(ty: &Type, is_container: &dyn Fn(&Type) -> bool) -> bool {
    let recurse = |inner: &Type| is_discrete_within(inner, is_container);
    match referent(ty) {
        Type::Array(array) => recurse(&array.elem),
        Type::Slice(slice) => recurse(&slice.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(recurse),
        other if is_container(other) => last_segment(other).is_some_and(|segment| {
            type_arguments(segment).next().is_some() && type_arguments(segment).all(recurse)
        }),
        other => is_named(other, DISCRETE),
    }
}

/// Whether the shadow of this type can only be named if its type arguments are `'static`, as is
/// the case for references and derived types.
pub fn demands_static(ty: &Type) -> bool {
    let is_generic = |segment| type_arguments(segment).next().is_some();
    let is_std = is_named(ty, DIFFERENTIABLE_CONTAINERS) || is_named(ty, &["Result"]);
    matches!(ty, Type::Reference(_)) || last_segment(ty).is_some_and(is_generic) && !is_std
}

/// The first type within `ty`, itself included, that passes `test`.
pub fn find(ty: &Type, mut test: impl FnMut(&Type) -> bool) -> Option<&Type> {
    let mut found = None;
    walk(ty, &mut |inner| {
        if found.is_none() && test(inner) {
            found = Some(inner);
        }
        found.is_none()
    });
    found
}

/// Visits the types within `ty` from the outside in, entering those for which `enter` is true.
pub fn walk<'a>(ty: &'a Type, enter: &mut dyn FnMut(&'a Type) -> bool) {
    struct Walker<'a, 'f>(&'f mut dyn FnMut(&'a Type) -> bool);
    impl<'a> Visit<'a> for Walker<'a, '_> {
        fn visit_type(&mut self, ty: &'a Type) {
            if (self.0)(ty) {
                visit::visit_type(self, ty);
            }
        }
    }
    Walker(enter).visit_type(ty);
}

/// Rewrites the types within `ty` from the inside out.
pub fn rewrite(ty: &mut Type, edit: &mut dyn FnMut(&mut Type)) {
    struct Rewriter<'f>(&'f mut dyn FnMut(&mut Type));
    impl VisitMut for Rewriter<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            visit_mut::visit_type_mut(self, ty);
            (self.0)(ty);
        }
    }
    Rewriter(edit).visit_type_mut(ty);
}

/// Edits every lifetime in `ty`. An elided one is presented as `'_`.
pub fn edit_lifetimes(ty: &mut Type, edit: &mut dyn FnMut(&mut Lifetime)) {
    struct Editor<'f>(&'f mut dyn FnMut(&mut Lifetime));
    impl VisitMut for Editor<'_> {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            (self.0)(lifetime);
        }

        fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
            let span = reference.and_token.span;
            reference
                .lifetime
                .get_or_insert_with(|| Lifetime::new("'_", span));
            visit_mut::visit_type_reference_mut(self, reference);
        }

        // Function types bind their own lifetimes.
        fn visit_type_fn_ptr_mut(&mut self, _: &mut syn::TypeFnPtr) {}
        fn visit_parenthesized_generic_arguments_mut(
            &mut self,
            _: &mut syn::ParenthesizedGenericArguments,
        ) {
        }
    }
    Editor(edit).visit_type_mut(ty);
}

pub fn lifetimes(ty: &Type) -> Vec<Lifetime> {
    let mut found = Vec::new();
    edit_lifetimes(&mut ty.clone(), &mut |lifetime| {
        found.push(lifetime.clone())
    });
    found
}

/// Replaces the type `Self`, where it stands alone, by `self_ty`.
pub fn replace_self(ty: &mut Type, self_ty: &Type) {
    rewrite(ty, &mut |inner| {
        if ident(inner).is_some_and(|name| name == "Self") {
            *inner = self_ty.clone();
        }
    });
}

/// The parts of `ty` that are one of the type parameters `params`, or an associated type of one,
/// and that could hold a differentiated value.
pub fn generic_parts<'a>(ty: &'a Type, params: &[Ident]) -> Vec<&'a Type> {
    let mut parts = Vec::new();
    walk(ty, &mut |inner| {
        let Type::Path(path) = inner else { return true };
        let is_generic = match &path.qself {
            Some(qself) => !generic_parts(&qself.ty, params).is_empty(),
            None => params.contains(&path.path.segments[0].ident),
        };
        if is_generic {
            parts.push(inner);
        } else if is_named(inner, &["Result"]) {
            let value = last_segment(inner).and_then(|last| type_arguments(last).next());
            parts.extend(value.into_iter().flat_map(|ok| generic_parts(ok, params)));
            return false;
        }
        !is_generic && !is_named(inner, &["PhantomData"])
    });
    parts
}

/// The type as text, for comparing two that are written alike.
pub fn spelling(ty: &Type) -> String {
    bare(ty).to_token_stream().to_string()
}

/// Whether the identifier `name` occurs anywhere in `syntax`.
pub fn mentions(syntax: &impl ToTokens, name: &Ident) -> bool {
    syntax
        .to_token_stream()
        .into_iter()
        .any(|token| match token {
            TokenTree::Group(group) => mentions(&group.stream(), name),
            TokenTree::Ident(ident) => ident == *name,
            _ => false,
        })
}

#[cfg(test)]
mod tests {
    use syn::parse_quote;

    use super::*;

    #[test]
    fn containers_are_discrete_only_if_all_their_contents_are() {
        assert!(is_discrete(&parse_quote!(&mut [(usize, Option<String>)])));
        assert!(is_discrete(&parse_quote!(HashMap<u8, bool>)));
        assert!(!is_discrete(&parse_quote!(Vec<(usize, f64)>)));
        assert!(!is_discrete(&parse_quote!(Wrapper<usize>)));
    }

    #[test]
    fn an_error_type_is_not_a_generic_part() {
        let ty = parse_quote!(Result<Vec<T::Item>, E>);
        let parts = generic_parts(&ty, &[parse_quote!(T), parse_quote!(E)]);
        let parts: Vec<_> = parts
            .iter()
            .map(|part| part.to_token_stream().to_string())
            .collect();
        assert_eq!(parts, ["T :: Item"]);
    }
}
