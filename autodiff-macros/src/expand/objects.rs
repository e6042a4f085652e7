//! Siblings for `dyn Trait`. The trait's own are generic, so a hidden supertrait repeats them in a
//! form that a vtable can hold, and an object of that supertrait has siblings like any type.
//!
//! The siblings of `&mut self` methods need `Self: Differentiable`, which a supertrait cannot ask for.
//! They are in a second hidden trait, the *writer*, and each annotated impl gives its value as one.

use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};
use syn::{Ident, ItemTrait, Path, TraitItem, TraitItemFn, parse_quote};

use super::ports::{Channel, any_kind, kinds_of};
use super::sibling::Siblings;
use super::{allow_lints, attributes};
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::neighbours;
use crate::signature::{OwnerKind, Receiver, Signature, types};

/// Gives the trait its supertrait, and returns what goes beside it.
pub fn expand(declaration: &mut ItemTrait, methods: &[(Signature, TraitItemFn)]) -> TokenStream {
    let (rt, name, visibility) = (runtime(), &declaration.ident, &declaration.vis);
    let hidden = format_ident!("__{}Object", name);
    let Vtable {
        declared,
        defined,
        siblings,
    } = Vtable::of(name, methods, reader);

    let objects = object_types(name).map(|object| {
        quote! {
            impl<'a> #rt::Object for #object + 'a {
                type Siblings = dyn #hidden + 'a;
                const IS_HIDDEN: bool = #rt::any_pointer_to!((#object) => __Has::IMPL);
                #[inline]
                fn siblings(&self) -> &Self::Siblings { self }
            }
        }
    });
    let (conditions, allow_lints) = (attributes::conditions(&declaration.attrs), allow_lints());
    let mut beside = quote! {
        #conditions #allow_lints #[doc(hidden)]
        #visibility trait #hidden { #declared }

        #conditions #allow_lints
        const _: () = {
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
    if neighbours::carries_derivatives(declaration) {
        beside.extend(carry_derivatives(declaration, methods));
    }
    beside
}

/// Gives the trait the members that show what an object holds, and makes its objects `Differentiable`.
fn carry_derivatives(
    declaration: &mut ItemTrait,
    methods: &[(Signature, TraitItemFn)],
) -> TokenStream {
    let (rt, name, visibility) = (runtime(), &declaration.ident, &declaration.vis);
    let writer = format_ident!("__{}Writer", name);
    let Vtable {
        declared,
        defined,
        siblings,
    } = Vtable::of(name, methods, self::writer);

    let objects = object_types(name).map(|object| {
        quote! {
            #rt::differentiable_object!('a, #name, #object + 'a);
            impl<'a> #rt::ObjectMut for #object + 'a {
                type Writer<'s> = dyn #writer + 's where Self: 's;
                #[inline]
                fn writer(&mut self) -> ::core::option::Option<&mut Self::Writer<'_>> { #name::__writer(self) }
            }
        }
    });
    let (conditions, allow_lints) = (attributes::conditions(&declaration.attrs), allow_lints());
    let beside = quote! {
        #conditions #allow_lints #[doc(hidden)]
        #visibility trait #writer { #declared }

        #conditions #allow_lints
        const _: () = {
            impl<__T: #name + #rt::Differentiable> #writer for __T { #defined }
            impl dyn #writer + '_ { #siblings }
            impl<'a, __T: #writer + 'a> #rt::objects::Upcast<__T> for dyn #writer + 'a {
                #[inline]
                fn upcast(value: &mut __T) -> &mut Self { value }
            }
            #(#objects)*
        };
    };
    let members = members(&quote!((dyn #writer + '__s)), |_| quote!(#rt::None));
    declaration.items.push(TraitItem::Verbatim(members));
    beside
}

/// What an annotated impl of the trait at `path` gains, if the trait's objects carry derivatives.
pub fn members_of_impl(path: &Path) -> Option<TokenStream> {
    neighbours::carrying_trait(path)?;
    let rt = runtime();
    let writer = quote!(<dyn #path as #rt::ObjectMut>::Writer<'__s>);
    Some(members(&writer, |method| {
        quote! {
            use #rt::objects::{ProbeContents as _, ProbeNoContents as _};
            (&#rt::Probe::<Self>::of(self)).#method(self)
        }
    }))
}

/// `body` is given the name of the probe's method.
fn members(writer: &TokenStream, body: impl Fn(TokenStream) -> TokenStream) -> TokenStream {
    let (rt, option) = (runtime(), quote!(::core::option::Option));
    let [shared, exclusive, written] =
        [quote!(contents), quote!(contents_mut), quote!(writer)].map(body);
    quote! {
        #[doc(hidden)]
        fn __contents(&self) -> #option<&dyn #rt::objects::Contents> { #shared }
        #[doc(hidden)]
        fn __contents_mut(&mut self) -> #option<&mut dyn #rt::objects::Contents> { #exclusive }
        #[doc(hidden)]
        fn __writer<'__s>(&'__s mut self) -> #option<&'__s mut #writer> { #written }
    }
}

fn object_types(name: &Ident) -> [TokenStream; 4] {
    let (send, sync) = (
        quote!(+ ::core::marker::Send),
        quote!(+ ::core::marker::Sync),
    );
    [quote!(), quote!(#send #sync), send, sync].map(|markers| quote!(dyn #name #markers))
}

/// Whether a vtable can hold the siblings, if it can take the receiver.
fn is_dispatched(signature: &Signature, item: &TraitItemFn) -> bool {
    let own = Ident::new("Self", signature.name.span());
    let others = signature.params.iter().skip(1);
    let mut written = others.map(|it| &it.ty).chain([&signature.output]);
    item.sig.receiver().is_some()
        && signature.generics.params.is_empty()
        && item.sig.generics.where_clause.is_none()
        && !signature.returns_place()
        && !written.any(|ty| types::mentions(ty, &own))
}

/// A method that reads an object, as that object has it.
fn reader(signature: &Signature) -> Option<Signature> {
    let receiver = &signature.params[0];
    types::shared_referent(&receiver.ty)?;
    (signature.receiver == Receiver::PassedOn || !receiver.is_differentiated())
        .then(|| signature.clone())
}

/// The same for one that writes to it.
fn writer(signature: &Signature) -> Option<Signature> {
    let (receiver, mut signature) = (&signature.params[0], signature.clone());
    types::exclusive_referent(&receiver.ty)?;
    if receiver.is_differentiated() {
        signature.receiver = Receiver::Object;
    }
    Some(signature)
}

/// The members of a hidden trait, of its blanket impl, and of its objects.
#[derive(Default)]
struct Vtable {
    declared: TokenStream,
    defined: TokenStream,
    siblings: TokenStream,
}

impl Vtable {
    fn of(
        owner: &Ident,
        methods: &[(Signature, TraitItemFn)],
        select: fn(&Signature) -> Option<Signature>,
    ) -> Self {
        let mut vtable = Self::default();
        for (signature, item) in methods {
            if is_dispatched(signature, item)
                && let Some(mut signature) = select(signature)
            {
                signature.owner.kind = OwnerKind::TraitImpl;
                let shell = Siblings::new(signature, &item.attrs, parse_quote!(pub));
                vtable.add(owner, &shell, &attributes::conditions(&item.attrs));
            }
        }
        vtable
    }

    fn add(&mut self, owner: &Ident, shell: &Siblings, conditions: &TokenStream) {
        for mode in Mode::ALL {
            if !shell.supports(mode) {
                self.siblings.extend(shell.stand_in(mode));
                continue;
            }
            let entry = VtableEntry { shell, mode, owner };
            let (header, body) = (entry.header(), entry.body());
            self.declared.extend(quote!(#conditions #header;));
            self.defined.extend(quote!(#conditions #header { #body }));
            self.siblings.extend(shell.with_body(mode, &entry.call()));
        }
    }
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
        let receiver = match signature.receiver {
            Receiver::Object => quote!(#rt::ObjectShadow),
            _ => quote!(dyn #rt::AnyShadow),
        };
        let context = match tangent_kind {
            Some(_) => {
                quote!(__depth: #rt::Depth, __receiver: &mut #receiver, __shadows: &mut dyn ::core::any::Any)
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
        let from_object = self.pullback_from_object();
        let Some(kind) = kinds_of(self.mode).0 else {
            return quote! {
                let (__value, __pullback) = #callee(#receiver, #(#others,)* __call);
                #from_object
                (__value, __pullback)
            };
        };
        let lender = match signature.receiver {
            Receiver::Typed => quote!(#rt::nothing()),
            Receiver::Object => quote! {
                __receiver.concrete::<#rt::ShadowOf<__T, #kind>>()
            },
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
                #from_object
                return (__value, #pullback);
            }
        };
        let any_kind = any_kind();
        match self.mode {
            Mode::Forward => quote!(#rt::for_each_kind!(#any_kind => #attempt); #rt::never()),
            _ => quote!(#attempt #rt::never()),
        }
    }

    /// Puts the implementor's `__pullback` behind the port of an object that is written to.
    fn pullback_from_object(&self) -> Option<TokenStream> {
        let (rt, signature) = (runtime(), &self.shell.signature);
        let kind = (kinds_of(self.mode).1).filter(|_| signature.receiver == Receiver::Object)?;
        let (seed, positions) = (signature.shadow(&signature.output, &kind), self.others().1);
        let targets = Vec::from_iter(positions.iter().map(|at| format_ident!("__target{at}")));
        Some(quote! {
            let (__inner, __sweep) = __pullback.into_parts();
            let __receiver: #rt::Mutable<#rt::Value<#rt::ObjectShadow>> = #rt::port(&());
            let __pullback = #rt::Pullback::new(
                (__receiver, #(__inner.#positions,)*),
                move |__seed: #seed, (__object, #(#targets,)*), __call: #rt::Call<'_>| {
                    #rt::sweep_through(&__inner, &__sweep, __seed, (__object.concrete(), #(#targets,)*), __call);
                },
            ).erased();
        })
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
