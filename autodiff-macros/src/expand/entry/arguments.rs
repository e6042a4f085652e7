//! How an entry point calls a sibling.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Type, TypeParamBound};

use super::Entry;
use super::quantity::Quantity;
use crate::expand::ports::{kinds_of, single};
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{ClosureType, Param, Role, Signature, bounds_of, types, value_params};

impl Entry<'_> {
    /// Binds `__kept`: slices of floats outlive the sweep, so the sibling need not copy them.
    pub fn keep(&self) -> TokenStream {
        let rt = &self.rt;
        let kept =
            self.signature.params.iter().map(
                |Param { name, ty, .. }| match types::shared_referent(ty).and_then(types::element) {
                    Some(element) if self.holds_only_floats(element) => {
                        quote!(#rt::Kept::slice(::core::option::Option::Some(&#name[..])))
                    }
                    _ => quote!(#rt::Kept::NONE),
                },
            );
        let count = self.signature.params.len();
        quote!(let __kept: [#rt::Kept<'_>; #count] = [#(#kept),*];)
    }

    fn holds_only_floats(&self, ty: &Type) -> bool {
        match (types::bare(ty), types::element(ty)) {
            (Type::Array(array), _) => self.holds_only_floats(&array.elem),
            (_, Some(element)) => self.holds_only_floats(element),
            _ => self.signature.is_float(ty),
        }
    }

    pub fn context(&self) -> TokenStream {
        let rt = &self.rt;
        quote!(#rt::Call::new(#rt::nothing(), &__kept))
    }

    /// A lender for each parameter, of which only the differentiated ones have anything to lend.
    pub fn lenders(&self, lender: impl Fn(&Quantity) -> TokenStream) -> TokenStream {
        let lenders = self.lender_list(lender);
        quote!((#(#lenders,)*))
    }

    pub fn lender_list(&self, lender: impl Fn(&Quantity) -> TokenStream) -> Vec<TokenStream> {
        let rt = &self.rt;
        let mut lenders = self.per_parameter(lender, &quote!(#rt::nothing()));
        // The sibling may write derivatives into these.
        for &position in &self.signature.objects {
            let param = &self.signature.params[position];
            if !param.is_differentiated() && types::exclusive_referent(&param.ty).is_some() {
                let shadow = self.signature.shadow(&param.ty, &single());
                lenders[position] = quote!(&mut <#shadow as #rt::Shadow>::zero());
            }
        }
        lenders
    }

    /// The pattern that binds each quantity's `target` in a pullback.
    pub fn targets(&self) -> TokenStream {
        let targets = self.per_parameter(|quantity| quantity.local("target"), &quote!(_));
        quote!((#(#targets,)*))
    }

    fn per_parameter(
        &self,
        code: impl Fn(&Quantity) -> TokenStream,
        constant: &TokenStream,
    ) -> Vec<TokenStream> {
        let at = |position| {
            let quantity = self
                .quantities
                .iter()
                .find(|quantity| quantity.position == position);
            quantity.map_or_else(|| constant.clone(), &code)
        };
        (0..self.signature.params.len()).map(at).collect()
    }

    /// Lends the variables that hold each quantity's `purpose`.
    pub fn lend(&self, purpose: &str) -> TokenStream {
        self.lenders(|quantity| {
            let shadow = quantity.local(purpose);
            quote!(&mut #shadow)
        })
    }

    /// Calls the sibling of `mode`. `kind` and `tangents` are for the modes that have tangents.
    pub fn call(
        &self,
        mode: Mode,
        kind: &TokenStream,
        tangents: Option<TokenStream>,
    ) -> TokenStream {
        self.call_in(mode, kind, tangents, &self.context())
    }

    /// Like `call`, where the entry point has itself tried the fast code.
    pub fn call_general(
        &self,
        mode: Mode,
        kind: &TokenStream,
        tangents: Option<TokenStream>,
    ) -> TokenStream {
        let (context, mark) = (
            self.context(),
            self.fast().ok().map(|_| quote!(.after_fast_path())),
        );
        self.call_in(mode, kind, tangents, &quote!(#context #mark))
    }

    pub fn call_in(
        &self,
        mode: Mode,
        kind: &TokenStream,
        tangents: Option<TokenStream>,
        context: &TokenStream,
    ) -> TokenStream {
        let signature = self.signature;
        let closures = signature.closures();
        let mut explicit: Vec<TokenStream> = Vec::new();
        for name in value_params(&signature.generics) {
            let is_closure = closures.iter().any(|closure| closure.generic == name);
            explicit.push(if is_closure { quote!(_) } else { quote!(#name) });
        }
        let rt = &self.rt;
        for _ in &closures {
            explicit.extend(match mode {
                Mode::Reverse => vec![quote!(#rt::NoGradient), quote!(_)],
                Mode::Forward => vec![quote!(#rt::NoGradient)],
                Mode::Second => vec![quote!(#rt::NoGradient), quote!(#rt::NoGradient), quote!(_)],
            });
        }
        if mode == Mode::Forward {
            explicit.push(kind.clone());
        }

        let arguments = signature.params.iter().map(|param| match &param.role {
            Role::Closure(closure) => adapt(signature, param, closure, mode, kind),
            _ => {
                let name = &param.name;
                quote!(#name)
            }
        });
        let sibling = format_ident!("__{}", mode.word());
        quote!(Self::#sibling::<#(#explicit),*>(#(#arguments,)* #context, #tangents))
    }
}

/// Whether [`adapt`] gives closures that meet the function's bounds.
pub fn can_adapt_closures(signature: &Signature) -> bool {
    signature.closures().iter().all(|closure| {
        let is_it = |ty: &Type| types::ident(ty) == Some(&closure.generic);
        let mut users = signature
            .params
            .iter()
            .filter(|p| types::find(&p.ty, is_it).is_some());
        let (Some(param), None) = (users.next(), users.next()) else {
            return false;
        };
        let inherited: &[&str] = match types::bare(&param.ty) {
            Type::Reference(reference) if is_it(&reference.elem) => &["Sized"],
            Type::Reference(_) => return false,
            _ => &["Sized", "Copy", "Clone", "Send", "Sync"],
        };
        bounds_of(&signature.generics, &closure.generic).all(|bound| match bound {
            TypeParamBound::Trait(bound) => {
                let last = bound.path.segments.last();
                last.is_some_and(|last| inherited.iter().any(|name| last.ident == name))
            }
            _ => is_it(&param.ty),
        })
    })
}

/// Wraps a closure from plain code in the shape of a sibling.
fn adapt(
    signature: &Signature,
    param: &Param,
    closure: &ClosureType,
    mode: Mode,
    kind: &TokenStream,
) -> TokenStream {
    let (rt, name) = (runtime(), &param.name);
    let inputs: Vec<_> = (0..closure.inputs.len())
        .map(|i| format_ident!("__input{i}"))
        .collect();
    let mut parameters = quote!(#(#inputs,)* __call);
    let mut before = TokenStream::new();
    let mut results = quote!(#name(#(#inputs),*));

    let (tangent_kind, adjoint_kind) = kinds_of(mode);
    if tangent_kind.is_some() {
        parameters.extend(quote!(, __tangents));
        for (position, (input, ty)) in inputs.iter().zip(&closure.inputs).enumerate() {
            let (position, ty) = (syn::Index::from(position), types::referent(ty));
            before.extend(quote! {
                #rt::entry_points::refuse_tangent::<#ty, #kind>(&#input, #rt::read(__tangents.#position), __call.location());
            });
        }
        results.extend(quote!(, #rt::Shadow::zero()));
    }
    if let Some(kind) = adjoint_kind {
        let (ports, count) = (
            closure.inputs.iter().map(|ty| signature.port(ty, &kind)),
            inputs.len(),
        );
        before.extend(quote! {
            let __ports: (#(#ports,)*) = (#(#rt::port(&#inputs),)*);
            let __sweep = #rt::entry_points::PlainClosure { parameters: #count, location: __call.location() };
        });
        results.extend(quote!(, #rt::Pullback::from_sweep(__ports, __sweep)));
    }

    let borrow = match types::bare(&param.ty) {
        Type::Reference(syn::TypeReference { mutability, .. }) => quote!(&#mutability),
        _ => quote!(),
    };
    quote!(#borrow move |#parameters| { #before (#results) })
}
