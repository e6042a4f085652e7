//! The types through which derivatives enter and leave a sibling.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Ident, Lifetime, Type, parse_quote};

use super::names;
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{OwnerKind, Receiver, Role, Signature, types, uncertain};

/// What travels through a port.
#[derive(Clone)]
pub struct Channel {
    /// The runtime's `Kind`.
    pub kind: TokenStream,
    pub is_tangent: bool,
}

impl Channel {
    pub fn tangents(kind: TokenStream) -> Self {
        Self {
            kind,
            is_tangent: true,
        }
    }

    pub fn adjoints(kind: TokenStream) -> Self {
        Self {
            kind,
            is_tangent: false,
        }
    }
}

pub fn single() -> TokenStream {
    let rt = runtime();
    quote!(#rt::Single)
}

pub fn dual() -> TokenStream {
    let rt = runtime();
    quote!(#rt::Dual)
}

pub fn is_single(kind: &TokenStream) -> bool {
    matches!(kind.clone().into_iter().last(), Some(proc_macro2::TokenTree::Ident(name)) if name == "Single")
}

/// Whether it is `f32` or `f64`, or a reference to one. Each is its own gradient, which spares rustc finding that out.
pub fn is_primitive(ty: &Type) -> bool {
    types::ident(types::referent(ty)).is_some_and(|name| name == "f32" || name == "f64")
}

/// The type parameter of a forward sibling.
pub fn any_kind() -> TokenStream {
    Ident::new("__K", Span::call_site()).into_token_stream()
}

/// The kinds of the tangents and of the adjoints that a mode carries.
pub fn kinds_of(mode: Mode) -> (Option<TokenStream>, Option<TokenStream>) {
    match mode {
        Mode::Reverse => (None, Some(single())),
        Mode::Forward => (Some(any_kind()), None),
        Mode::Second => (Some(single()), Some(dual())),
    }
}

/// The `X` of a generated `<X as Differentiable>::Gradient`, which has the same shadow.
fn primal_of_gradient(ty: &Type) -> Option<Type> {
    let Type::Path(syn::TypePath {
        qself: Some(qself), ..
    }) = ty
    else {
        return None;
    };
    let rt = runtime();
    types::is_named(ty, &["Gradient"]).then(|| match &*qself.ty {
        Type::Slice(syn::TypeSlice { elem, .. }) => parse_quote!(#rt::alloc::vec::Vec<#elem>),
        primal if crate::foreign::is_unsized(primal) => parse_quote!(&'static #primal),
        primal => primal.clone(),
    })
}

impl Signature {
    /// A type with the shadow and gradient of `ty`, but no lifetimes for a pullback to capture.
    pub fn owned(&self, ty: &Type) -> Type {
        let mut ty = types::referent(ty).clone();
        if let Some(self_ty) = &self.self_ty
            && self.owner.kind != OwnerKind::TraitImpl
        {
            types::replace_self(&mut ty, self_ty);
        }
        types::rewrite(&mut ty, &mut |inner| {
            if let Some(primal) = primal_of_gradient(inner) {
                *inner = primal;
            }
        });
        uncertain::substitute(&mut ty, &self.uncertain);
        crate::foreign::set_view_lifetimes(&mut ty, &parse_quote!('static));
        types::edit_lifetimes(&mut ty, &mut |lifetime| {
            *lifetime = Lifetime::new("'static", lifetime.span());
        });
        ty
    }

    pub fn shadow(&self, ty: &Type, kind: &TokenStream) -> TokenStream {
        if let Some(name) = types::ident(ty).filter(|name| self.only_iterated.contains(name))
            && let Some(item) = self.item_of(name)
        {
            let (rt, item) = (runtime(), self.shadow(item, kind));
            return quote!(#rt::Seq<#item>);
        }
        if is_primitive(ty) && is_single(kind) {
            return types::referent(ty).to_token_stream();
        }
        let (rt, ty) = (runtime(), self.owned(ty));
        quote!(<#ty as #rt::Differentiable>::Shadow<#kind>)
    }

    pub fn gradient(&self, ty: &Type) -> TokenStream {
        if is_primitive(ty) {
            return types::referent(ty).to_token_stream();
        }
        let (rt, ty) = (runtime(), self.owned(ty));
        quote!(<#ty as #rt::Differentiable>::Gradient)
    }

    /// What the port of a differentiated `ty` lends.
    pub fn target(&self, ty: &Type, kind: &TokenStream) -> TokenStream {
        let ty = types::optional_borrow(ty).unwrap_or(ty);
        match types::fixed_slice(ty) {
            Some(element) => {
                let element = self.shadow(element, kind);
                quote!([#element])
            }
            None => self.shadow(ty, kind),
        }
    }

    /// The port of a differentiated `ty`.
    pub fn port(&self, ty: &Type, kind: &TokenStream) -> TokenStream {
        let rt = runtime();
        if let Some(borrow) = types::optional_borrow(ty) {
            let port = self.port(borrow, kind);
            return quote!(#rt::IfSome<#port>);
        }
        let port = match types::fixed_slice(ty) {
            Some(element) => {
                let element = self.shadow(element, kind);
                quote!(#rt::Slice<#element>)
            }
            None => {
                let shadow = self.shadow(ty, kind);
                quote!(#rt::Value<#shadow>)
            }
        };
        match types::exclusive_referent(ty) {
            Some(_) => quote!(#rt::Mutable<#port>),
            None => port,
        }
    }

    /// One port for each parameter.
    pub fn ports(&self, channel: &Channel) -> Vec<TokenStream> {
        let rt = runtime();
        let port = |(position, param): (usize, &crate::signature::Param)| match &param.role {
            _ if position == 0 && self.receiver == Receiver::Object => {
                quote!(#rt::Mutable<#rt::Value<#rt::ObjectShadow>>)
            }
            _ if position == 0 && self.receiver != Receiver::Typed => quote!(#rt::AnyReceiver),
            Role::Closure(closure) => {
                let env = if channel.is_tangent {
                    &closure.tangent_env
                } else {
                    &closure.env
                };
                quote!(#rt::Value<#env>)
            }
            // An integer gets the port that a closure's signature would give it, so that a
            // function can be passed as a closure.
            Role::Constant
                if !types::is_discrete_and_differentiable(&param.ty)
                    || types::optional_borrow(&param.ty).is_some() =>
            {
                let name = names::parameter(self, position);
                quote!(#rt::Constant<#name>)
            }
            _ => self.port(&param.ty, &channel.kind),
        };
        self.params.iter().enumerate().map(port).collect()
    }
}
