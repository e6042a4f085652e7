//! A struct or an enum, as a list of variants.

use autodiff_source::visit_mut::VisitMut;
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::{
    Data, DeriveInput, Error, Fields, GenericParam, Generics, Ident, Lifetime, LitStr, Member,
    Type, Visibility, WherePredicate, parse_quote,
};

use super::options::{Mark, Options};
use crate::expand::Errors;
use crate::library_path::runtime;
use crate::signature::types::{self, mentions};
use crate::signature::uncertain::Uncertain;
use crate::signature::{constants, value_params};

pub struct Model {
    pub name: Ident,
    pub gradient_name: Ident,
    /// A struct is a single variant without a name.
    pub variants: Vec<Variant>,
    pub written_generics: Generics,
    /// The type's generics, with the bounds that make its fields differentiable.
    pub generics: Generics,
    /// Those of its gradient and shadow: no lifetimes, and only the parameters that they use.
    pub mirror_generics: Generics,
    /// The type parameters, or associated types of them, that hold derivatives.
    pub generic_parts: Vec<Type>,
}

pub struct Variant {
    pub name: Option<Ident>,
    pub rename: Option<LitStr>,
    pub fields: Vec<Field>,
    pub style: Style,
}

#[derive(Clone, Copy)]
pub enum Style {
    Named,
    Tuple,
    Unit,
}

pub struct Field {
    pub member: Member,
    pub visibility: Visibility,
    pub ty: Type,
    /// Whether it has no derivative.
    pub is_skipped: bool,
    pub saving: Saving,
    pub rename: Option<LitStr>,
    pub uncertain: Option<Uncertain>,
    /// For one that is skipped because the files show its type to have neither floats nor the derive.
    pub confirmation: Option<TokenStream>,
}

/// What a field is to a file.
#[derive(Clone, Copy, PartialEq)]
pub enum Saving {
    Parameter,
    Buffer,
    /// Without floats and without a mark: a setting, unless a file has an integer of its name.
    IfInFile,
    Never,
}

impl Model {
    pub fn new(input: DeriveInput, errors: &mut Errors) -> Option<Self> {
        let DeriveInput {
            ident: name,
            mut generics,
            data,
            attrs,
            ..
        } = input;
        errors.check(Options::check_type(&attrs));
        let written_generics = generics.clone();
        let arguments = generics.split_for_impl().1;
        let self_ty: Type = parse_quote!(#name #arguments);
        let mut generic_names = value_params(&generics);
        generic_names.push(format_ident!("Self"));
        let mut variants: Vec<Variant> = match data {
            Data::Struct(data) => vec![Variant::new(
                None,
                data.fields,
                &self_ty,
                &generic_names,
                errors,
            )],
            Data::Enum(data) => (data.variants.into_iter())
                .map(|variant| Variant {
                    rename: errors.check(Options::of_variant(&variant.attrs)).flatten(),
                    ..Variant::new(
                        Some(variant.ident),
                        variant.fields,
                        &self_ty,
                        &generic_names,
                        errors,
                    )
                })
                .collect(),
            Data::Union(data) => {
                let message = "a union cannot be `Differentiable`; use an enum";
                errors.push(Error::new(data.union_token.span, message));
                return None;
            }
        };

        let fields = variants.iter_mut().flat_map(|variant| &mut variant.fields);
        for (position, field) in fields.filter(|field| !field.is_skipped).enumerate() {
            field.uncertain =
                Uncertain::required(&field.ty, &generic_names, format_ident!("__Is_{position}"));
        }

        let params: Vec<Ident> = generics
            .type_params()
            .map(|param| param.ident.clone())
            .collect();
        let tracked = variants.iter().flat_map(Variant::tracked);
        let tracked: Vec<&Type> = tracked.map(|field| &field.ty).collect();
        let parts = tracked
            .iter()
            .flat_map(|ty| types::generic_parts(ty, &params));
        let generic_parts: Vec<Type> = parts.cloned().collect();
        let fields = variants.iter().flat_map(|variant| &variant.fields);
        let buffer_parts: Vec<&Type> = fields
            .filter(|field| field.saving == Saving::Buffer)
            .flat_map(|field| types::generic_parts(&field.ty, &params))
            .collect();
        let (used, unused): (Vec<Ident>, Vec<Ident>) =
            (params.into_iter()).partition(|param| tracked.iter().any(|ty| mentions(ty, param)));

        let rt = runtime();
        let predicates = &mut generics.make_where_clause().predicates;
        predicates.extend(
            generic_parts
                .iter()
                .map(|part| -> WherePredicate { parse_quote!(#part: #rt::Differentiable) }),
        );
        // A shadow is `'static`, and has these as its own parameters.
        predicates.extend(
            used.iter()
                .map(|param| -> WherePredicate { parse_quote!(#param: 'static) }),
        );
        let mirror_generics = mirror(&generics, &unused);
        generics.make_where_clause().predicates.extend(
            (buffer_parts.iter())
                .map(|part| -> WherePredicate { parse_quote!(#part: #rt::Differentiable) }),
        );
        Some(Self {
            gradient_name: format_ident!("{}Gradient", name),
            name,
            variants,
            written_generics,
            mirror_generics,
            generics,
            generic_parts,
        })
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    /// The struct's only variant.
    pub fn as_struct(&self) -> Option<&Variant> {
        self.variants
            .first()
            .filter(|variant| variant.name.is_none())
    }

    pub fn arms(&self, arm: impl Fn(&Variant) -> TokenStream) -> TokenStream {
        self.variants.iter().map(arm).collect()
    }

    pub fn gradient_type(&self) -> TokenStream {
        let (name, arguments) = (&self.gradient_name, self.mirror_generics.split_for_impl().1);
        quote!(#name #arguments)
    }

    /// The generics of the shadow, which end in its kind `__K`.
    pub fn shadow_generics(&self) -> Generics {
        let (rt, mut generics) = (runtime(), self.mirror_generics.clone());
        generics.params.push(parse_quote!(__K: #rt::Kind));
        generics
    }

    pub fn shadow_name(&self) -> Ident {
        format_ident!("{}Shadow", self.name)
    }

    pub fn shadow_type(&self) -> TokenStream {
        let (name, generics) = (self.shadow_name(), self.shadow_generics());
        let arguments = generics.split_for_impl().1;
        quote!(#name #arguments)
    }
}

impl Variant {
    fn new(
        name: Option<Ident>,
        fields: Fields,
        self_ty: &Type,
        generics: &[Ident],
        errors: &mut Errors,
    ) -> Self {
        let style = match fields {
            Fields::Named(_) => Style::Named,
            Fields::Unnamed(_) => Style::Tuple,
            Fields::Unit => Style::Unit,
        };
        let field = |(member, field): (Member, &syn::Field)| {
            let mut ty = field.ty.clone();
            types::replace_self(&mut ty, self_ty);
            let Options { mark, rename } =
                errors
                    .check(Options::of_field(&field.attrs))
                    .unwrap_or(Options {
                        mark: Some(Mark::Skip),
                        rename: None,
                    });
            let is_setting = |ty: &Type| {
                constants::is_own_discrete(ty) && !generics.iter().any(|param| mentions(ty, param))
            };
            let confirmation = (mark.is_none() && is_setting(&ty))
                .then(|| constants::confirm_underived(&ty, generics, "rename one of them"))
                .flatten();
            let saving = match mark {
                Some(Mark::Skip) => Saving::Never,
                Some(Mark::Buffer) => Saving::Buffer,
                None if types::is_named(&ty, &["PhantomData"]) => Saving::Never,
                None if types::is_discrete(&ty) => Saving::IfInFile,
                None if is_setting(&ty) => Saving::Never,
                None => Saving::Parameter,
            };
            Field {
                member,
                visibility: if name.is_some() {
                    parse_quote!(pub)
                } else {
                    field.vis.clone()
                },
                is_skipped: saving != Saving::Parameter,
                saving,
                rename,
                ty,
                uncertain: None,
                confirmation,
            }
        };
        let fields = fields.members().zip(&fields).map(field).collect();
        Self {
            name,
            rename: None,
            fields,
            style,
        }
    }

    pub fn tracked(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|field| !field.is_skipped)
    }

    pub fn for_tracked(&self, code: impl Fn(&Field) -> TokenStream) -> TokenStream {
        self.tracked().map(code).collect()
    }

    /// This variant of the type `owner`, with `value` for each field.
    pub fn construct(&self, owner: &Ident, value: impl Fn(&Field) -> TokenStream) -> TokenStream {
        let name = self.name.iter();
        let members = self.fields.iter().map(|field| &field.member);
        let values = self.fields.iter().map(value);
        quote!(#owner #(::#name)* { #(#members: #values),* })
    }

    /// Binds each field to its [`Field::binding`].
    pub fn pattern(&self, owner: &Ident, purpose: &str) -> TokenStream {
        self.construct(owner, |field| field.binding(purpose).into_token_stream())
    }
}

impl Field {
    pub fn label(&self) -> String {
        match &self.member {
            Member::Named(name) => name.unraw().to_string(),
            Member::Unnamed(index) => index.index.to_string(),
        }
    }

    pub fn binding(&self, purpose: &str) -> Ident {
        format_ident!("__{purpose}_{}", self.label())
    }

    /// The method of the shadow that leads to this field's.
    pub fn accessor(&self) -> Ident {
        format_ident!("field_{}", self.label())
    }

    /// A reference to the field, from its binding, as a type that is sure to be `Differentiable`.
    /// `view` is the `Carrier`'s method for that kind of reference.
    pub fn view(&self, view: &TokenStream) -> TokenStream {
        let value = self.binding("value");
        match self.uncertain.as_ref().map(Uncertain::carrier) {
            Some(carrier) => quote!(#carrier::#view(#value)),
            None => quote!(#value),
        }
    }

    /// The type, as the gradient and the shadow name it.
    pub fn static_type(&self) -> Type {
        let mut ty = self
            .uncertain
            .as_ref()
            .map_or_else(|| self.ty.clone(), Uncertain::carried_type);
        types::edit_lifetimes(&mut ty, &mut make_static);
        ty
    }
}

/// `generics` without lifetimes, defaults, or anything that mentions the `unused` parameters.
fn mirror(generics: &Generics, unused: &[Ident]) -> Generics {
    struct MakeStatic<'a>(&'a [Lifetime]);
    impl VisitMut for MakeStatic<'_> {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if self.0.contains(lifetime) {
                make_static(lifetime);
            }
        }
    }

    let mut mirror = Generics::default();
    let mut predicates: Vec<WherePredicate> = Vec::new();
    for param in &generics.params {
        match param {
            GenericParam::Type(syn::TypeParam { ident, bounds, .. }) if !unused.contains(ident) => {
                let (relaxed, strict): (Vec<_>, Vec<_>) = bounds.iter().partition(
                    |bound| matches!(bound, syn::TypeParamBound::Trait(bound) if bound.maybe.is_some()),
                );
                mirror.params.push(parse_quote!(#ident: #(#relaxed)+*));
                predicates.extend(strict.iter().map(|bound| parse_quote!(#ident: #bound)));
            }
            GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                mirror.params.push(parse_quote!(const #ident: #ty));
            }
            _ => {}
        }
    }
    predicates.extend(
        generics
            .where_clause
            .iter()
            .flat_map(|clause| clause.predicates.clone()),
    );
    predicates.retain(|predicate| {
        matches!(predicate, WherePredicate::Type(_))
            && !unused.iter().any(|param| mentions(predicate, param))
    });
    mirror.make_where_clause().predicates.extend(predicates);
    let lifetimes: Vec<Lifetime> = generics
        .lifetimes()
        .map(|param| param.lifetime.clone())
        .collect();
    MakeStatic(&lifetimes).visit_generics_mut(&mut mirror);
    mirror
}

fn make_static(lifetime: &mut Lifetime) {
    *lifetime = Lifetime::new("'static", lifetime.span());
}
