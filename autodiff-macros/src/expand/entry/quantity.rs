//! A value that carries a derivative across the boundary between gradients and shadows.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::{Ident, Type};

use crate::expand::ports::{is_primitive, is_single, single};
use crate::library_path::runtime;
use crate::signature::{Signature, types, uncertain};

/// A differentiated parameter, or the result.
#[derive(Clone)]
pub struct Quantity<'a> {
    signature: &'a Signature,
    pub position: usize,
    /// The variable that holds the value.
    pub name: Ident,
    pub label: String,
    pub ty: &'a Type,
}

impl<'a> Quantity<'a> {
    pub fn of_params(signature: &'a Signature) -> Vec<Self> {
        let params = signature.params.iter().enumerate();
        let quantity = |(position, param): (usize, &'a crate::signature::Param)| Self {
            signature,
            position,
            name: param.name.clone(),
            label: param.label(),
            ty: &param.ty,
        };
        params
            .filter(|(_, param)| param.is_differentiated())
            .map(quantity)
            .collect()
    }

    pub fn of_result(signature: &'a Signature) -> Self {
        Self {
            signature,
            position: signature.params.len(),
            name: Ident::new("__value", Span::call_site()),
            label: signature.name.to_string(),
            ty: &signature.output,
        }
    }

    /// The variable that holds this quantity's `purpose`.
    pub fn local(&self, purpose: &str) -> TokenStream {
        format_ident!("__{purpose}{}", self.position).into_token_stream()
    }

    pub fn owned_type(&self) -> Type {
        self.signature.owned(self.ty)
    }

    pub fn gradient_type(&self) -> TokenStream {
        self.signature.gradient(self.ty)
    }

    pub fn shadow_type(&self, kind: &TokenStream) -> TokenStream {
        self.signature.shadow(self.ty, kind)
    }

    /// The element type, if buffers and tangents come as slices.
    pub fn element(&self) -> Option<Type> {
        let is_borrowed = matches!(types::bare(self.ty), Type::Reference(_));
        types::element(&self.owned_type())
            .filter(|_| is_borrowed)
            .cloned()
    }

    pub fn buffer_type(&self) -> TokenStream {
        let rt = runtime();
        match self.element() {
            Some(element) if types::ident(&element).is_some() && is_primitive(&element) => {
                quote!([#element])
            }
            Some(element) => quote!([<#element as #rt::Differentiable>::Gradient]),
            None => self.gradient_type(),
        }
    }

    /// A tangent is passed the way its parameter is.
    pub fn tangent_type(&self) -> TokenStream {
        let buffer = self.buffer_type();
        match types::bare(self.ty) {
            Type::Reference(_) => quote!(&#buffer),
            _ => buffer,
        }
    }

    /// A slice of floats is its own shadow, so a pullback can add straight into the buffer.
    pub fn lends_its_buffer(&self) -> bool {
        let element = types::shared_referent(self.ty).and_then(types::element);
        element.is_some_and(|element| self.signature.is_float(element))
    }

    /// Whether it is an `f32` or an `f64` itself, and so needs no conversion and has no shape.
    fn is_number(&self) -> bool {
        types::ident(self.ty).is_some() && is_primitive(self.ty)
    }

    /// A reference to the value, as a type that is sure to be `Differentiable`.
    pub fn view(&self) -> TokenStream {
        let (name, ty) = (&self.name, types::referent(self.ty));
        if self.is_number() {
            return quote!(&#name);
        }
        // `check` also calls the function on copies, which do not live as long as the type says.
        // And a reference to an object would be coerced to another object.
        let mut lifetimes = self.signature.generics.lifetimes();
        if matches!(ty, Type::TraitObject(_))
            || self.position == self.signature.params.len()
                && lifetimes.any(|param| types::mentions(ty, &param.lifetime.ident))
        {
            let stars = types::layers(self.ty).map(|_| quote!(*));
            return quote!(&#(#stars)* #name);
        }
        let Some(uncertain) = self.signature.uncertainty(uncertain::core_of(ty)) else {
            return quote!(::core::convert::identity::<&#ty>(&#name));
        };
        let carrier = uncertain.carrier();
        match types::element(ty) {
            Some(_) => quote!(#carrier::view_slice(&#name)),
            None => quote!(#carrier::view(&#name)),
        }
    }

    /// Whether only rustc can tell if its type is `Differentiable`.
    pub fn is_uncertain(&self) -> bool {
        self.signature
            .uncertainty(uncertain::core_of(types::referent(self.ty)))
            .is_some()
    }

    pub fn zero_gradient(&self) -> TokenStream {
        if self.is_number() {
            let ty = self.ty;
            return quote!((0.0 as #ty));
        }
        let (rt, view) = (runtime(), self.view());
        quote!(#rt::zero_gradient(#view))
    }

    /// Like `zero_gradient`, but a slice of floats gets recycled memory.
    pub fn zero_buffer(&self) -> TokenStream {
        let (rt, name) = (runtime(), &self.name);
        match self.lends_its_buffer() {
            true => quote!(#rt::fast::Floats::zeros(&#name[..])),
            false => self.zero_gradient(),
        }
    }

    pub fn declare_gradient(&self) -> TokenStream {
        let (gradient, zero) = (self.local("gradient"), self.zero_gradient());
        quote!(let mut #gradient = #zero;)
    }

    pub fn declare_shadow(&self, purpose: &str, kind: &TokenStream) -> TokenStream {
        let (rt, name, ty) = (runtime(), self.local(purpose), self.shadow_type(kind));
        quote!(let mut #name = <#ty as #rt::Shadow>::zero();)
    }

    /// Checks the `direction` that the user gave, and turns it into the shadow `tangent`.
    pub fn declare_tangent(&self) -> TokenStream {
        self.declare_tangent_of(&single())
    }

    /// The same in the first lane of any kind.
    pub fn declare_tangent_of(&self, kind: &TokenStream) -> TokenStream {
        let rt = runtime();
        let (direction, tangent) = (self.local("direction"), self.local("tangent"));
        let check = self.check_shape("tangent", &direction);
        let Some(element) = self.element() else {
            let shadow = self.shadow_of(&quote!(&#direction), kind);
            return quote!(#check let mut #tangent = #shadow;);
        };
        let declaration = self.declare_shadow("tangent", kind);
        quote! {
            #check #declaration
            #rt::write_lanes::<#element, #kind>(#direction, #tangent.grown(#direction.len()), 0);
        }
    }

    /// In a sibling, the place of the tangent that the caller lent.
    pub fn lent_tangent(&self) -> TokenStream {
        let (rt, position) = (runtime(), syn::Index::from(self.position));
        quote!(#rt::LentShadow::new(__tangents.#position, &__tangent_ports.#position).get())
    }

    /// Copies that into the variable `tangent`.
    pub fn read_tangent(&self) -> TokenStream {
        let (rt, tangent, lent) = (runtime(), self.local("tangent"), self.lent_tangent());
        quote!(let mut #tangent = #rt::read(#lent);)
    }

    /// Panics unless `given`, a gradient or a reference to one, has the shape of the value.
    pub fn check_shape(&self, role: &str, given: &TokenStream) -> TokenStream {
        if self.is_number() {
            return TokenStream::new();
        }
        let (rt, label, view) = (runtime(), &self.label, self.view());
        quote!(#rt::check_shape(#role, #label, #view, &#given);)
    }

    pub fn shadow_of(&self, gradient: &TokenStream, kind: &TokenStream) -> TokenStream {
        if self.is_number() && is_single(kind) {
            return quote!(*#gradient);
        }
        let (rt, ty) = (runtime(), self.owned_type());
        quote!(#rt::shadow_of::<#ty, #kind>(#gradient))
    }

    pub fn gradient_in(
        &self,
        zero: &TokenStream,
        shadow: &TokenStream,
        kind: &TokenStream,
        lane: impl ToTokens,
    ) -> TokenStream {
        if self.is_number() && is_single(kind) {
            return quote!((#zero + #shadow));
        }
        let (rt, ty) = (runtime(), self.owned_type());
        quote!(#rt::gradient_in::<#ty, #kind>(#zero, &mut #shadow, #lane as usize))
    }

    pub fn add_to_buffer(&self, buffer: &TokenStream, shadow: &TokenStream) -> TokenStream {
        if self.is_number() {
            return quote!(*#buffer += #shadow;);
        }
        let (rt, single, ty) = (runtime(), single(), self.owned_type());
        match self.element() {
            Some(element) => {
                quote!(#rt::read_lanes::<#element, #single>(#buffer, #shadow.stored(), 0);)
            }
            None => {
                quote!(<#ty as #rt::Differentiable>::read_lane::<#single>(#buffer, &mut #shadow, 0);)
            }
        }
    }
}

/// `quantities` as the runtime's `Inputs`.
pub fn inputs_type(quantities: &[Quantity]) -> TokenStream {
    let rt = runtime();
    quantities.iter().rev().fold(quote!(()), |rest, quantity| {
        let ty = quantity.owned_type();
        quote!(#rt::entry_points::Input<#ty, #rest>)
    })
}

/// One expression or pattern for each of `quantities`, nested as `Inputs` nests them.
pub fn nested_pairs<'a>(
    quantities: &[Quantity<'a>],
    item: impl Fn(&Quantity<'a>) -> TokenStream,
) -> TokenStream {
    quantities.iter().rev().fold(quote!(()), |rest, quantity| {
        let item = item(quantity);
        quote!((#item, #rest))
    })
}
