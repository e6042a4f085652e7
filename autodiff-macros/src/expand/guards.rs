//! Siblings are found by name, so a call could reach the sibling of another function than the
//! plain call runs. These guards turn each such case into an error.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Attribute, Ident, ItemTrait, Path, Type, TypeReference, Visibility};

use super::{attributes, bounds};
use crate::library_path::runtime;
use crate::mode::Mode;
use crate::signature::{Owner, Param, Role, Signature, constants, types, value_params};

/// A plain function can shadow an imported one and leave its twin visible. The twin's path is
/// that of its own function.
pub fn against_shadowed_function() -> TokenStream {
    quote!(__call.check_callee(::core::any::type_name::<Self>());)
}

/// A receiver that is an element comes from `IndexMut`, and its shadow from `Index`.
pub fn against_another_element(signature: &Signature) -> Option<TokenStream> {
    let receiver = signature
        .params
        .first()
        .filter(|first| first.name == "self")?;
    let name = &receiver.name;
    types::exclusive_referent(&receiver.ty).map(|_| quote!(__call.check_receiver(&*#name);))
}

/// Tells [`against_hiding_method`] that an inherent method has siblings of its own.
pub fn mark_annotated(
    signature: &Signature,
    attrs: &[Attribute],
    visibility: &Visibility,
) -> TokenStream {
    let (attributes, marker) = (attributes::for_sibling(attrs), annotated_marker(signature));
    quote!(#attributes #visibility const #marker: bool = true;)
}

fn annotated_marker(signature: &Signature) -> Ident {
    format_ident!("__annotated_{}", signature.name)
}

/// A plain inherent method hides a trait's method, but not the siblings of that method.
pub fn against_hiding_method(signature: &Signature, trait_path: &Path) -> TokenStream {
    let (rt, name, marker) = (runtime(), &signature.name, annotated_marker(signature));
    // Those of a float have siblings of their own.
    if signature
        .self_ty
        .as_ref()
        .is_some_and(|ty| signature.is_float(ty))
        && crate::known::is_float_method(name)
    {
        return TokenStream::new();
    }
    let is_generic = !value_params(&signature.generics).is_empty()
        || trait_path
            .segments
            .iter()
            .any(|segment| !segment.arguments.is_none());
    let infer_generics = is_generic.then(|| {
        let arguments: Vec<_> = signature.params.iter().map(plain_argument).collect();
        let mut explicit = value_params(&signature.generics);
        explicit.retain(|param| !param.to_string().starts_with("__"));
        let is_closure = |name: &Ident| {
            signature
                .closures()
                .iter()
                .any(|closure| closure.generic == *name)
        };
        let explicit: Vec<_> = explicit
            .iter()
            .map(|name| {
                if is_closure(name) {
                    quote!(_)
                } else {
                    quote!(#name)
                }
            })
            .collect();
        let output = &signature.output;
        let infer = [quote!(__found), quote!(__declared)]
            .map(|method| quote!(if false { let _: #output = #method(#(#arguments),*); loop {} }));
        let infer = quote!(#(#infer)*);
        (explicit, infer)
    });
    let (explicit, infer) = infer_generics.unwrap_or_default();
    quote! {{
        trait __Unmarked {
            const #marker: bool = false;
        }
        impl<__T: ?::core::marker::Sized> __Unmarked for __T {}
        let __found = <Self>::#name::<#(#explicit),*>;
        let __declared = <Self as #trait_path>::#name::<#(#explicit),*>;
        #infer
        if !<Self>::#marker {
            #rt::confirm::confirm_method(&__found, &__declared, &__call);
        }
    }}
}

/// An argument for the plain method. The sibling's own closures have another shape.
fn plain_argument(param: &Param) -> TokenStream {
    let Role::Closure(closure) = &param.role else {
        return param.name.to_token_stream();
    };
    let borrow = match types::bare(&param.ty) {
        Type::Reference(TypeReference { mutability, .. }) => quote!(&#mutability),
        _ => quote!(),
    };
    let inputs = closure.inputs.iter().map(|_| quote!(_));
    quote!(#borrow |#(#inputs),*| loop {})
}

/// A plain impl of an annotated trait has no siblings for its methods, and could override a provided
/// one and inherit the derivative of the default. So the trait's own siblings call a member that
/// fails to build, and that only `#[differentiate]` overrides. Returns the member and the call.
pub fn against_plain_impls(
    declaration: &ItemTrait,
    owner: &Owner,
    is_object: bool,
) -> (TokenStream, TokenStream) {
    let (name, (_, arguments, _)) = (&declaration.ident, declaration.generics.split_for_impl());
    let (member, message) = (
        annotated_impl_member(owner),
        format!(
            "a differentiated value reaches a plain impl of `{name}`: add #[differentiate] to that impl"
        ),
    );
    let panic = quote_spanned!(name.span()=> ::core::panic!("{}", #message));
    // A vtable builds every sibling, whether or not it is ever called.
    let refusal = match is_object {
        true => panic,
        false => quote_spanned!(name.span()=> const { #panic }),
    };
    (
        quote!(#member { #refusal }),
        quote!(<Self as #name #arguments>::put_the_differentiate_attribute_on_this_impl();),
    )
}

/// That refusal comes only when code is generated. Where the files show the plain impl, its type
/// gets siblings of its own, which rustc finds first and rejects at the call.
pub fn on_plain_implementors(declaration: &ItemTrait, method: &Signature) -> TokenStream {
    let receiver = method.params.first().filter(|it| it.name == "self");
    let Some(Param { ty: receiver, .. }) = receiver.filter(|_| !method.returns_place()) else {
        return TokenStream::new();
    };
    let (rt, attributes) = (runtime(), attributes::for_sibling(&declaration.attrs));
    let siblings = Mode::ALL.map(|mode| {
        let (name, count) = (mode.sibling(&method.name), method.params.len() + usize::from(mode.has_tangents()));
        let arguments = vec![quote!(_: impl Sized); count];
        quote!(pub fn #name(self: #receiver, #(#arguments),*) -> #rt::refusal::OfPlainImpl<Self> { #rt::never() })
    });
    let implementors = match types::lifetimes(receiver).iter().all(|it| it.ident == "_") {
        true => crate::neighbours::plain_implementors(&declaration.ident, &method.name),
        false => Vec::new(),
    };
    let siblings = quote!(#(#siblings)*);
    quote!(#(#attributes impl #implementors { #siblings })*)
}

pub fn annotated_impl_member(owner: &Owner) -> TokenStream {
    let sized = bounds::sized_self(owner).into_iter();
    quote! {
        #[doc(hidden)]
        fn put_the_differentiate_attribute_on_this_impl() #(where #sized)*
    }
}

/// For the same reason, an impl may only skip a method that its trait skips: both get this member.
pub fn skipped_member(name: &Ident, attrs: &[Attribute], owner: &Owner) -> TokenStream {
    let attributes = attributes::for_sibling(attrs);
    let sized = bounds::sized_self(owner).into_iter();
    let member = format_ident!("skipping_{}_as_the_trait_does", name, span = name.span());
    quote!(#attributes fn #member() #(where #sized)* {})
}

/// A parameter that is wrongly taken for a constant would shift the others' places in the gradient.
pub fn of_underived(signature: &Signature) -> TokenStream {
    let generics = signature.generic_names();
    let confirm = |param: &Param| {
        constants::confirm_underived(&param.ty, &generics, "list the parameters in `wrt(..)`")
    };
    let constants = signature.params.iter().filter(|it| !it.is_differentiated());
    constants.filter_map(confirm).collect()
}
