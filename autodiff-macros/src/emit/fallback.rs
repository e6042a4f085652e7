//! Local traits that give every name in a body something to resolve to: a value without floats has
//! any field and any method, and a type with floats gets a plain error for a method that has no sibling.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::callee::{has_closure, libm_rule, sibling_name};
use super::stand_in::stand_in;
use super::{Emitter, Side};
use crate::analyse::Path;
use crate::foreign;
use crate::ir::{Call, Callee, Function, Locator, Place, ShadowType, Step, Stmt, Ty};
use crate::known::Fact;
use crate::mode::Mode;
use crate::neighbours;

pub fn declare(function: &Function, mode: Mode) -> TokenStream {
    let (mut places, mut callees) = (Vec::new(), BTreeMap::new());
    function.body.walk_with_closures(&mut |stmt| {
        places.extend(stmt.places());
        match stmt {
            Stmt::Call(call) => {
                if let Some(missing) = Missing::of(call).filter(|missing| !missing.is_local) {
                    missing.add_to(&mut callees);
                }
            }
            Stmt::Locate(locate)
                if let Locator::Accessor {
                    callee: Callee::Method { name, .. },
                    args,
                    ..
                } = &locate.by =>
            {
                let missing = Missing {
                    name: name.clone(),
                    form: Form::Accessor,
                    arity: args.len(),
                    generics: 0,
                    may_be_inert: true,
                    only_reads: false,
                    is_of_trait: false,
                    is_local: false,
                };
                missing.add_to(&mut callees);
            }
            _ => {}
        }
    });
    let callees = callees
        .into_values()
        .enumerate()
        .map(|(number, missing)| missing.declare(&number.to_string(), mode));
    accessors(&places)
        .into_iter()
        .chain(unknown_fields(&places, mode).into_iter().flatten())
        .chain(callees.flatten())
        .collect()
}

impl Emitter<'_> {
    /// The call that `invoke` makes of `args`, with whatever that one call may have to fall back on.
    pub(super) fn with_fallbacks(
        &self,
        call: &Call,
        mut args: Vec<TokenStream>,
        invoke: impl FnOnce(&[TokenStream]) -> TokenStream,
    ) -> TokenStream {
        let (span, arity) = (call.span, call.args.len());
        match &call.callee {
            // The runtime's siblings of these are told the receiver's shadows, which no bound could name.
            Callee::Method { name, .. }
                if Fact::MapsElements.holds_for(name) && has_closure(call) =>
            {
                let (receiver, context) = (&args[0], &args[arity]);
                let shadows = [Side::Tangent, Side::Adjoint]
                    .map(|side| self.shadow_type(side, &ShadowType::OfValue(receiver.clone())));
                args[arity] = quote_spanned!(span=> __rt::context(#context, __shadows));
                let invocation = invoke(&args);
                quote_spanned!(span=> match { use __rt::ProbeTarget as _; (#(#shadows),*) } { __shadows => #invocation })
            }
            Callee::Function(_)
                if self.path != Path::Listed
                    && let Some(rule) = libm_rule(call, Some(self.mode)) =>
            {
                let usual = invoke(&args);
                quote_spanned!(span=> __rt::if_libm!({ (#rule)(#(#args),*) } else { #usual }))
            }
            _ => match Missing::of(call).and_then(Missing::local) {
                Some(missing) => {
                    let (fallback, invocation) =
                        (missing.declare("Here", self.mode), invoke(&args));
                    quote!({ #fallback #invocation })
                }
                None => invoke(&args),
            },
        }
    }
}

/// `field_x` for what has no derivative, and `as_X` for a struct, whose pattern looks like a variant's.
pub fn accessors(places: &[&Place]) -> TokenStream {
    let (mut fields, mut variants) = (BTreeSet::new(), BTreeSet::new());
    for step in places.iter().flat_map(|place| &place.path) {
        match step {
            Step::Field(name) if name.parse::<usize>().is_err() => {
                fields.insert(format_ident!("field_{name}"))
            }
            Step::Variant(name) => variants.insert(format_ident!("as_{name}")),
            _ => false,
        };
    }
    let declare =
        |name: TokenStream, methods: &BTreeSet<_>, implementation: TokenStream| {
            let methods = methods.iter();
            (methods.len() > 0).then(|| quote! {
            trait #name { #(#[inline(always)] fn #methods(&mut self) -> &mut Self { self })* }
            #implementation
        })
        };
    let fields = declare(
        quote!(__AnyField),
        &fields,
        quote!(impl __AnyField for __rt::NoGradient {}),
    );
    let variants = declare(
        quote!(__AnyVariant),
        &variants,
        quote!(
            impl<__T: __rt::Record> __AnyVariant for __T {}
        ),
    );
    quote!(#fields #variants)
}

/// `field_x` for a struct without such a field, where no struct of the crate's has one. Only the reverse sibling refuses it.
fn unknown_fields(places: &[&Place], mode: Mode) -> Option<TokenStream> {
    let steps = places.iter().flat_map(|place| &place.path);
    let names = BTreeSet::from_iter(steps.filter_map(|step| match step {
        Step::Field(name) if name.parse::<usize>().is_err() => Some(name),
        _ => None,
    }));
    let unknown = names
        .into_iter()
        .filter(|name| !neighbours::has_field(name));
    let methods = Vec::from_iter(unknown.map(|name| format_ident!("field_{name}")));
    let refusal = (mode == Mode::Reverse)
        .then(|| quote!(where for<'__deferred> __rt::refusal::Missing: __rt::refusal::OwnField));
    (!methods.is_empty()).then(|| quote! {
        trait __NoField { #(fn #methods(&mut self) -> &mut __rt::NoGradient #refusal { __rt::never() })* }
        impl<__T: __rt::Record + __rt::Tracked> __NoField for __T {}
    })
}

/// A sibling that may not exist.
struct Missing {
    name: syn::Ident,
    form: Form,
    /// With the receiver.
    arity: usize,
    generics: usize,
    /// Whether some call may turn out to involve no derivative, and then runs the plain function.
    may_be_inert: bool,
    /// Whether every call only reads its receiver.
    only_reads: bool,
    /// Whether it is an associated function that its owner has from an annotated trait.
    is_of_trait: bool,
    /// Whether it is declared around its one call, where it cannot clash with another's sibling.
    is_local: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Method,
    Accessor,
    /// An associated function that is surely given a float.
    Associated,
    /// One that may be a constructor of another crate's, or else need no sibling on a derived type.
    AssociatedOnDerivedType,
    /// One that may be given only integers, and then needs no sibling whatever its type.
    AssociatedOnAnyType,
    /// Such as `f::grad`, which has siblings only with `second_order`.
    EntryPoint,
}

/// Whether the owner in the path is a function's twin.
fn is_entry_point(call: &Call, path: &syn::ExprPath) -> bool {
    let [.., owner, last] = Vec::from_iter(&path.path.segments)[..] else {
        return false;
    };
    let is_nested = match &*last.ident.to_string() {
        "grad" | "value_and_grad" | "jvp" => true,
        "jacobian" => call.certain,
        _ => false,
    };
    let is_lowercase = || {
        owner.ident.to_string().starts_with(char::is_lowercase)
            && neighbours::trait_method(&last.ident).is_none()
            && Ty::named(&owner.ident, &[]) == Ty::Unknown
    };
    is_nested
        && last.arguments.is_none()
        && (neighbours::is_function(&owner.ident) || is_lowercase())
}

impl Missing {
    fn of(call: &Call) -> Option<Missing> {
        let mut is_of_trait = false;
        let (name, form, generics) = match &call.callee {
            Callee::Method {
                name, turbofish, ..
            } => (
                name,
                Form::Method,
                turbofish.as_ref().map_or(0, |given| given.args.len()),
            ),
            Callee::Associated(path) => {
                let last = path.path.segments.last()?;
                let generics = if let syn::PathArguments::AngleBracketed(given) = &last.arguments {
                    given.args.len()
                } else {
                    0
                };
                let owner = path.path.segments.iter().rev().nth(1);
                let owner = owner
                    .map(|owner| owner.ident.to_string())
                    .unwrap_or_default();
                is_of_trait = neighbours::is_trait_function(&owner, &last.ident);
                (
                    &last.ident,
                    // A sibling in a trait, as those of another crate's types are, would tie with a fallback on any type.
                    if is_entry_point(call, path) {
                        Form::EntryPoint
                    } else if (call.certain
                        || neighbours::trait_method(&last.ident).is_some()
                        || is_of_trait
                        || foreign::is_constructor(&owner, &last.ident.to_string())
                            && !foreign::is_namesake(&path.path, 1))
                        && !foreign::lacks_rules(&owner)
                    {
                        Form::Associated
                    } else {
                        Form::AssociatedOnAnyType
                    },
                    generics,
                )
            }
            _ => return None,
        };
        Some(Missing {
            name: name.clone(),
            form,
            arity: call.args.len(),
            generics,
            may_be_inert: !call.certain,
            only_reads: matches!(call.callee, Callee::Method { route, .. } if route.only_reads()),
            is_of_trait,
            is_local: form == Form::EntryPoint
                || form == Form::AssociatedOnAnyType && foreign::HAS_ARRAYS,
        })
    }

    /// What is declared around the one call, if anything.
    fn local(self) -> Option<Missing> {
        match self.form {
            Form::Associated
                if self.may_be_inert
                    && !self.is_of_trait
                    && neighbours::trait_method(&self.name).is_none() =>
            {
                Some(Missing {
                    form: Form::AssociatedOnDerivedType,
                    ..self
                })
            }
            _ => self.is_local.then_some(self),
        }
    }

    /// All calls of one name share a fallback.
    fn add_to(mut self, all: &mut BTreeMap<(String, bool), Missing>) {
        let key = (self.name.to_string(), self.form >= Form::Associated);
        if let Some(earlier) = all.get(&key) {
            self.may_be_inert |= earlier.may_be_inert;
            self.only_reads &= earlier.only_reads;
        }
        all.insert(key, self);
    }

    fn declare(&self, suffix: &str, mode: Mode) -> TokenStream {
        if self.form == Form::EntryPoint {
            let (name, arity) = (&self.name, self.arity);
            let stand_in = stand_in(
                &sibling_name(mode.word(), name),
                arity,
                mode,
                (mode == Mode::Reverse).then_some("SecondOrder"),
            );
            return quote!(trait __FirstOrder { #stand_in } impl<__T> __FirstOrder for __T {});
        }
        let fallback = format_ident!("__NoSibling{suffix}");
        let receiver = (self.form < Form::Associated).then(|| quote!(&self,));
        let arguments = vec![quote!(_: impl Sized); self.arity - usize::from(receiver.is_some())];
        let bound = match self.form {
            Form::AssociatedOnAnyType => None,
            Form::AssociatedOnDerivedType => Some(quote!(__rt::Inert<__rt::refusal::Innermost>+)),
            _ if neighbours::is_annotated_in_traits(&self.name) => {
                Some(quote!(__rt::Inert<__rt::refusal::OfStd>+))
            }
            _ => Some(quote!(__rt::Inert+)),
        };
        let generics = (0..self.generics).map(|position| format_ident!("__G{position}"));
        let (ports, lenders) = (
            vec![quote!(__rt::Plain); self.arity],
            vec![quote!(&mut (impl __rt::Lend<__rt::Plain> + ?Sized)); self.arity],
        );
        let pullback = quote!(__rt::Pullback<(#(#ports,)*), __Seed, __rt::NoSweep>);
        let (kind, context, parameters, results) = match (self.form, mode) {
            (Form::Accessor, _) => (
                quote!(__Kind),
                quote!(),
                quote!(__R),
                quote!(__rt::NoGradient),
            ),
            (_, Mode::Reverse) => (
                quote!(),
                quote!(_: __rt::Call<'_>),
                quote!(__R, __Seed),
                pullback,
            ),
            (_, Mode::Forward) => (
                quote!(__Kind),
                quote!(_: __rt::Call<'_, __Kind>, _: (#(#lenders,)*)),
                quote!(__R, __Tangent),
                quote!(__Tangent),
            ),
            (_, Mode::Second) => (
                quote!(),
                quote!(_: __rt::Call<'_>, _: (#(#lenders,)*)),
                quote!(__R, __Tangent, __Seed),
                quote!(__Tangent, #pullback),
            ),
        };
        let sibling = sibling_name(
            if self.form == Form::Accessor {
                "lens"
            } else {
                mode.word()
            },
            &self.name,
        );
        let refusal = (self.form <= Form::Accessor).then(|| self.refusal(suffix, &sibling, mode));
        // The fallback could never run, and would clash with a trait's sibling on a type without floats.
        if let Some(refusal) = refusal.clone().filter(|_| !self.may_be_inert) {
            return refusal;
        }
        quote! {
            #refusal
            trait #fallback<#parameters> {
                fn #sibling<#(#generics,)* #kind>(#receiver #(#arguments,)* #context) -> (__R, #results) { __rt::never() }
            }
            impl<__T: #bound ?Sized, #parameters> #fallback<#parameters> for __T {}
        }
    }

    /// Stand-ins that only improve the error for a method without a sibling.
    fn refusal(&self, suffix: &str, sibling: &syn::Ident, mode: Mode) -> TokenStream {
        let generics: Vec<_> = (0..self.generics)
            .map(|position| format_ident!("__G{position}"))
            .collect();
        let kind = (mode == Mode::Forward).then(|| quote!(__Kind));
        let kind = kind.filter(|_| self.generics > 0);
        let arguments = vec![quote!(_: impl Sized); self.arity + usize::from(mode.has_tangents())];
        let stand_in = |name: &str,
                        case: TokenStream,
                        receiver: TokenStream,
                        result: TokenStream| {
            let name = format_ident!("__{name}{suffix}");
            quote! {
                trait #name {
                    fn #sibling<#(#generics,)* #kind>(#receiver, #(#arguments),*) -> __rt::refusal::#result<Self> { __rt::never() }
                }
                impl<__T: __rt::Inert<__rt::refusal::#case> + ?Sized> #name for __T {}
            }
        };
        // `&mut self` ranks below every sibling that a receiver which is only read can reach.
        let innermost = self.only_reads.then(|| {
            stand_in(
                "Plain",
                quote!(Innermost),
                quote!(&mut self),
                quote!(NoMethod),
            )
        });
        let untracked = (!self.may_be_inert).then(|| {
            stand_in(
                "Container",
                quote!(Untracked),
                quote!(&self),
                quote!(IntoContainer),
            )
        });
        // Only under `&mut` does the receiver's type keep its lifetimes, and so equal the one that fails.
        let explained = stand_in(
            "Explained",
            quote!(Explained),
            quote!(&mut self),
            quote!(NoMethod),
        );
        quote!(#innermost #untracked #explained)
    }
}
