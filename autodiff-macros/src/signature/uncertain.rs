//! Types that only rustc can tell to be `Differentiable`.
//!
//! Generated code names such a type through the runtime's `Carrier`, which has no gradient in place
//! of an error. So a missing derive is reported once, by one assertion, and not at every mention.

use autodiff_source::visit_mut::{self, VisitMut};
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Ident, Type, parse_quote};

use super::types;
use crate::library_path::runtime;

#[derive(Clone)]
pub struct Uncertain {
    ty: Type,
    /// A type without generics, which is `Differentiable` exactly if `ty` is.
    probe: Type,
    /// The alias that holds the answer.
    answer: Ident,
    need: Need,
}

/// Who needs the type to be `Differentiable`.
#[derive(Clone, Copy, PartialEq)]
enum Need {
    Nobody,
    EntryPoints,
    Everybody,
}

impl Uncertain {
    /// For a type that has to be `Differentiable`. `None` if that is evident, or depends on `generics`.
    pub fn required(ty: &Type, generics: &[Ident], answer: Ident) -> Option<Self> {
        let is_foreign = |part: &Type| match part {
            Type::Path(_) => {
                !types::is_discrete(part)
                    && !types::is_named(part, &["f32", "f64", "Vec", "Option"])
            }
            Type::TraitObject(_) | Type::Ptr(_) => true,
            _ => false,
        };
        types::find(ty, is_foreign)?;
        let optional = Self::optional(ty, ty.clone(), generics, answer)?;
        Some(Self {
            need: Need::Everybody,
            ..optional
        })
    }

    /// For a type that is differentiated if it can be. `None` if `probe` depends on `generics`.
    pub fn optional(ty: &Type, probe: Type, generics: &[Ident], answer: Ident) -> Option<Self> {
        let is_closed = types::lifetimes(ty).is_empty()
            && !crate::foreign::may_have_view(ty)
            && types::find(ty, |part| matches!(part, Type::TraitObject(_))).is_none()
            && !generics.iter().any(|name| types::mentions(&probe, name));
        is_closed.then(|| Self {
            ty: ty.clone(),
            probe,
            answer,
            need: Need::Nobody,
        })
    }

    pub fn only_for_entry_points(self) -> Self {
        Self {
            need: Need::EntryPoints,
            ..self
        }
    }

    pub fn for_entry_points(&self) -> Option<&Type> {
        (self.need == Need::EntryPoints).then_some(&self.probe)
    }

    pub fn is_about(&self, ty: &Type) -> bool {
        types::spelling(&self.ty) == types::spelling(ty)
    }

    pub fn declare(&self) -> TokenStream {
        let Self { probe, answer, .. } = self;
        let rt = runtime();
        let entry = quote!(#rt::entry_points);
        let assertion = (self.need == Need::Everybody)
            .then(|| quote!(const _: () = #entry::require_differentiable::<#probe>();));
        quote! {
            type #answer = #entry::If<{ use #entry::IsNot; <#entry::Is<#probe>>::DIFFERENTIABLE }>;
            #assertion
        }
    }

    /// The qualified path of the `Carrier`.
    pub fn carrier(&self) -> TokenStream {
        let Self { ty, answer, .. } = self;
        let rt = runtime();
        quote!(<#answer as #rt::entry_points::Carrier<#ty>>)
    }

    pub fn carried_type(&self) -> Type {
        let carrier = self.carrier();
        parse_quote!(#carrier::Type)
    }
}

/// Replaces the `known` types within `ty` by their carried types.
pub fn substitute(ty: &mut Type, known: &[Uncertain]) {
    struct Substitute<'a>(&'a [Uncertain]);
    impl VisitMut for Substitute<'_> {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            if let Some(uncertain) = self.0.iter().find(|uncertain| uncertain.is_about(ty)) {
                *ty = uncertain.carried_type();
            } else if !matches!(ty, Type::Path(_)) || types::element(ty).is_some() {
                visit_mut::visit_type_mut(self, ty);
            }
        }
    }
    Substitute(known).visit_type_mut(ty);
}

/// The part of a parameter's type that stands in question: a slice stays a slice either way.
pub fn core_of(ty: &Type) -> &Type {
    let referent = types::referent(types::optional_borrow(ty).unwrap_or(ty));
    types::element(referent).map_or(referent, types::bare)
}
