//! Siblings for `dyn Trait`. The trait's own are generic, so a hidden supertrait repeats them in a
//! form that a vtable can hold, and an object of that supertrait has siblings like any type.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, ItemTrait, TraitItemFn, parse_quote};

use super::ports::{Channel, any_kind, kinds_of};
use super::sibling::Siblings;
use super::{allow_lints, attributes};
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{OwnerKind, Receiver, Signature, types};

/// Gives the trait its supertrait, and returns what goes beside it.
pub fn expand(declaration: &mut ItemTrait, methods: &[(Signature, TraitItemFn)]) -> TokenStream {
    let (rt, name, visibility) = (runtime(), &declaration.ident, &declaration.vis);
    let hidden = format_ident!("__{}Object", name);
    let (mut declared, mut defined, mut siblings) = (quote!(), quote!(), quote!());
    for (signature, item) in methods
        .iter()
        .filter(|(signature, item)| is_dispatched(signature, item))
    {
        let mut signature = signature.clone();
        signature.owner.kind = OwnerKind::TraitImpl;
        let shell = Siblings::new(signature, &item.attrs, parse_quote!(pub));
        let conditions = attributes::conditions(&item.attrs);
        for mode in Mode::ALL {
            if !shell.supports(mode) {
                siblings.extend(shell.stand_in(mode));
                continue;
            }
            let entry = VtableEntry {
                shell: &shell,
                mode,
                owner: name,
            };
            let (header, body) = (entry.header(), entry.body());
            declared.extend(quote!(#conditions #header;));
            defined.extend(quote!(#conditions #header { #body }));
            siblings.extend(shell.with_body(mode, &entry.call()));
        }
    }

    let objects = [
        quote!(),
        quote!(+ Send),
        quote!(+ Sync),
        quote!(+ Send + Sync),
    ]
    .map(|markers| {
        let object = quote!(dyn #name #markers + 'a);
        quote! {
            impl<'a> #rt::Object for #object {
                type Siblings = dyn #hidden + 'a;
                const IS_HIDDEN: bool = #rt::any_pointer_to!((dyn #name #markers) => __Has::IMPL);
                #[inline]
                fn siblings(&self) -> &Self::Siblings { self }
            }
        }
    });
    let (conditions, allow_lints) = (attributes::conditions(&declaration.attrs), allow_lints());
    let beside = quote! {
        #conditions #allow_lints #[doc(hidden)]
        #visibility trait #hidden { #declared }

        #conditions #allow_lints
        const _: () = {
            use ::core::marker::{Send, Sync};
            impl<__T: #name> #hidden for __T { #defined }
            impl dyn #hidden + '_ { #siblings }

            struct __Has<__T>(__T);
            impl<__T: #name> __Has<__T> { const IMPL: bool = true; }
            trait __Lacks { const IMPL: bool = false; }
            impl<__T> __Lacks for __Has<__T> {}
            #(#objects)*
        };
    };
    declaration.colon_token.get_or_insert_default();
    declaration.supertraits.push(parse_quote!(#hidden));
    beside
}

fn is_dispatched(signature: &Signature, item: &TraitItemFn) -> bool {
    let Some((receiver, others)) = signature.params.split_first() else {
        return false;
    };
    let own = Ident::new("Self", signature.name.span());
    let mut written = others.iter().map(|it| &it.ty).chain([&signature.output]);
    receiver.name == "self"
        && types::shared_referent(&receiver.ty).is_some()
        && (signature.receiver == Receiver::PassedOn || !receiver.is_differentiated())
        && signature.generics.params.is_empty()
        && item.sig.generics.where_clause.is_none()
        && !signature.returns_place()
        && !written.any(|ty| types::mentions(ty, &own))
}

/// One sibling's place in the vtable. Tangents of any kind travel in one tuple, as `dyn Any`.
struct VtableEntry<'a> {
    shell: &'a Siblings,
    mode: Mode,
    owner: &'a Ident,
}

impl VtableEntry<'_> {
    fn name(&self) -> Ident {
        format_ident!("__object{}", self.shell.name(self.mode))
    }

    /// The names of the parameters after the receiver, and their positions.
    fn others(&self) -> (Vec<&Ident>, Vec<Literal>) {
        let params = self.shell.signature.params.iter().enumerate().skip(1);
        params
            .map(|(at, it)| (&it.name, Literal::usize_unsuffixed(at)))
            .unzip()
    }

    fn header(&self) -> TokenStream {
        let (rt, signature, name) = (runtime(), &self.shell.signature, self.name());
        let inputs = signature.params.iter().map(|param| {
            let (name, ty) = (&param.name, &param.ty);
            quote!(#name: #ty)
        });
        let (tangent_kind, adjoint_kind) = kinds_of(self.mode);
        let context = match tangent_kind {
            Some(_) => {
                quote!(__depth: #rt::Depth, __receiver: &mut dyn #rt::AnyShadow, __shadows: &mut dyn ::core::any::Any)
            }
            None => quote!(__call: #rt::Call<'_>),
        };
        let output = &signature.output;
        let pullback =
            adjoint_kind.map(|kind| self.shell.pullback(&kind, &signature.generics, true));
        // Only the receiver lends to the result, as in the method.
        quote!(fn #name(#(#inputs,)* #context) -> (#output, #pullback))
    }

    /// The tuple for tangents of the kind `__K`: a mark of that kind, the result's, then the arguments'.
    fn shadows_type(&self, kind: &TokenStream) -> TokenStream {
        let (rt, signature) = (runtime(), &self.shell.signature);
        let ports = signature.ports(&Channel::tangents(kind.clone()));
        let (result, ports) = (signature.shadow(&signature.output, kind), &ports[1..]);
        quote!(((::core::marker::PhantomData<#kind>, #result), #(#rt::OwnedTarget<#ports>,)*))
    }

    fn body(&self) -> TokenStream {
        let (rt, signature, owner) = (runtime(), &self.shell.signature, self.owner);
        let (sibling, receiver) = (self.shell.name(self.mode), &signature.params[0].name);
        let (others, positions) = self.others();
        let callee = quote!(<__T as #owner>::#sibling);
        let Some(kind) = kinds_of(self.mode).0 else {
            return quote!(#callee(#receiver, #(#others,)* __call));
        };
        let lender = match signature.receiver {
            Receiver::Typed => quote!(#rt::nothing()),
            _ => quote!(__receiver),
        };
        let (shadows, pullback) = (
            self.shadows_type(&kind),
            self.mode.has_pullback().then(|| quote!(__pullback)),
        );
        let attempt = quote! {
            if let #rt::Some(__own) = __shadows.downcast_mut::<#shadows>() {
                let __call = __depth.resumed::<#kind>();
                let (__value, __tangent, #pullback) = #callee(#receiver, #(#others,)* __call, (#lender, #(&mut __own.#positions,)*));
                __own.0.1 = __tangent;
                return (__value, #pullback);
            }
        };
        let any_kind = any_kind();
        match self.mode {
            Mode::Forward => quote!(#rt::for_each_kind!(#any_kind => #attempt); #rt::never()),
            _ => quote!(#attempt #rt::never()),
        }
    }

    /// The body of the sibling of an object.
    fn call(&self) -> TokenStream {
        let (rt, name, receiver) = (runtime(), self.name(), &self.shell.signature.params[0].name);
        let (others, positions) = self.others();
        let Some(kind) = kinds_of(self.mode).0 else {
            return quote!(#receiver.#name(#(#others,)* __call));
        };
        let (shadows, pullback) = (
            self.shadows_type(&kind),
            self.mode.has_pullback().then(|| quote!(__pullback)),
        );
        quote! {
            let mut __lent = (
                #rt::LentShadow::new(__tangents.0, &__tangent_ports.0),
                #(#rt::LentShadow::new(__tangents.#positions, &__tangent_ports.#positions),)*
            );
            let mut __own: #shadows = ((::core::marker::PhantomData, #rt::Shadow::zero()), #(#rt::take(__lent.#positions.get()),)*);
            let (__value, #pullback) = #receiver.#name(#(#others,)* __call.depth(), __lent.0.get(), &mut __own);
            #(#rt::Storage::set_owned(__lent.#positions.get(), __own.#positions);)*
            (__value, __own.0.1, #pullback)
        }
    }
}
