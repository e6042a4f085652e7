//! A generic function is compiled once for each *instance*: a choice of types for its parameters.

use autodiff_source::visit::Visit;
use autodiff_source::visit_mut::VisitMut;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{
    FnArg, Generics, Ident, Lifetime, Path, Signature, TraitBound, Type, TypeParamBound,
    WherePredicate,
};

/// Each costs as much build time as a function of its own.
const MAX_INSTANCES: usize = 8;

/// Empty for a function that is not generic.
pub type Instance = Vec<Choice>;

#[derive(Clone)]
pub struct Choice {
    pub parameter: Ident,
    /// As the function's module names it.
    pub ty: String,
    is_float: bool,
}

impl Choice {
    fn tokens(&self) -> TokenStream {
        self.ty.parse().unwrap_or_default()
    }
}

/// `implementors` gives the types that meet all of a parameter's bounds, if one of those is the crate's own.
pub fn all(
    generics: &Generics,
    implementors: impl Fn(&[&Path]) -> Option<Vec<String>>,
) -> Result<Vec<Instance>, String> {
    let (bounds, mut instances) = (bounds(generics), vec![Instance::new()]);
    if bounds.iter().any(|(ty, bound)| has_lifetime(ty, bound)) {
        return Err("a bound of its type parameters has a lifetime".to_owned());
    }
    for parameter in generics.type_params().map(|own| &own.ident) {
        let own = bounds
            .iter()
            .filter(|(ty, _)| *parameter == ty.to_token_stream().to_string());
        let own: Vec<&Path> = own.map(|(_, bound)| &bound.path).collect();
        // `#[differentiate]` adds this bound to a float's.
        let is_float = own.iter().any(|path| ends_in(path, "Real"));
        let floats = is_float.then(|| vec!["f32".to_owned(), "f64".to_owned()]);
        let types = floats.or_else(|| implementors(&own)).unwrap_or_default();
        let choice = |ty| {
            [Choice {
                parameter: parameter.clone(),
                ty,
                is_float,
            }]
        };
        let extend = |choice: [Choice; 1]| {
            instances
                .iter()
                .map(move |own| [&own[..], &choice].concat())
        };
        instances = types.into_iter().map(choice).flat_map(extend).collect();
        if instances.is_empty() {
            return Err("it has a type parameter that is neither a float nor bounded by a trait of this crate whose types are all visible and not generic".to_owned());
        } else if instances.len() > MAX_INSTANCES {
            return Err(format!(
                "its type parameters can be chosen in more than {MAX_INSTANCES} ways"
            ));
        }
    }
    Ok(instances)
}

/// `text`, with the instance that it is about.
pub fn qualified(instance: &Instance, text: &str) -> String {
    let name = |own: &Choice| format!("`{}`", own.ty.trim_start_matches("self::"));
    match Vec::from_iter(instance.iter().map(name)).join(" and ") {
        types if types.is_empty() => text.to_owned(),
        types => format!("for {types}, {text}"),
    }
}

fn ends_in(path: &Path, name: &str) -> bool {
    path.segments.last().is_some_and(|last| last.ident == name)
}

/// Each trait that a type must have, but for `?Sized`.
fn bounds(generics: &Generics) -> Vec<(Type, &TraitBound)> {
    let inline = generics.type_params().map(|own| {
        let name = &own.ident;
        (syn::parse_quote!(#name), &own.bounds)
    });
    let predicates = generics.where_clause.iter().flat_map(|own| &own.predicates);
    let stated = predicates.filter_map(|predicate| match predicate {
        WherePredicate::Type(own) => Some((own.bounded_ty.clone(), &own.bounds)),
        _ => None,
    });
    let mut all = Vec::new();
    for (ty, bounds) in inline.chain(stated) {
        all.extend(bounds.iter().filter_map(|bound| match bound {
            TypeParamBound::Trait(own) if !ends_in(&own.path, "Sized") => {
                Some((Type::clone(&ty), own))
            }
            _ => None,
        }));
    }
    all
}

fn has_lifetime(ty: &Type, bound: &TraitBound) -> bool {
    struct Find(bool);
    impl Visit<'_> for Find {
        fn visit_lifetime(&mut self, lifetime: &Lifetime) {
            self.0 |= lifetime.ident != "static";
        }
    }
    let mut find = Find(false);
    find.visit_type(ty);
    find.visit_trait_bound(bound);
    find.0
}

/// The statement that runs `body` and returns, if the generic function with this `header` is `instance`.
/// `members` are what `body` finds in `Self`.
pub fn branch(
    instance: &Instance,
    header: &Signature,
    body: &TokenStream,
    members: &TokenStream,
) -> TokenStream {
    let (parameters, types): (Vec<_>, Vec<_>) = instance
        .iter()
        .map(|own| (&own.parameter, own.tokens()))
        .unzip();
    // A constant condition spares rustc the code for the other float.
    let floats = instance.iter().filter(|own| own.is_float);
    let sizes = floats.map(|own| {
        let (parameter, ty) = (&own.parameter, own.tokens());
        quote!(::core::mem::size_of::<#parameter>() == ::core::mem::size_of::<#ty>())
    });
    let needs = bounds(&header.generics)
        .into_iter()
        .map(|(ty, bound)| quote!(for<'__deferred> #ty: #bound));
    let mut inputs = header.inputs.clone();
    inputs
        .iter_mut()
        .for_each(|input| Elide.visit_fn_arg_mut(input));
    let names = inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(&typed.pat),
        FnArg::Receiver(_) => None,
    });
    let (names, output) = (quote!(#(#names,)*), &header.output);
    // Where the types do not meet the bounds, rustc passes over this impl, and finds `NoInstance`.
    quote! {
        if const { #(#sizes &&)* true } {
            if #(__f::is_type::<#parameters, #types>())&&* {
                use __f::NoInstance as _;
                #(type #parameters = #types;)*
                struct __Instance;
                impl __Instance where #(#needs,)* {
                    #members
                    #[inline]
                    fn __typed(#inputs) #output { #body }
                    #[inline(always)]
                    fn __run<__Arguments, __Result>(__arguments: __Arguments) -> ::core::option::Option<__Result> {
                        let (#names) = __f::retyped(__arguments);
                        __f::retyped(Self::__typed(#names))
                    }
                }
                return __Instance::__run((#names));
            }
        }
    }
}

/// An inner function cannot name the lifetimes of the outer, and needs none.
struct Elide;

impl VisitMut for Elide {
    fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
        if lifetime.ident != "static" {
            *lifetime = Lifetime::new("'_", lifetime.span());
        }
    }
}
