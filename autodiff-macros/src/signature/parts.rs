//! A function's parameters, and the item that it belongs to.

use quote::format_ident;
use syn::{FnArg, Generics, Ident, Pat, ReceiverKind, TraitBound, Type, parse_quote_spanned};

use super::types;

#[derive(Clone)]
pub struct Param {
    /// As written. `self` is an identifier pattern.
    pub pat: Pat,
    /// What the siblings bind the argument to: the pattern's name, or a fresh one.
    pub name: Ident,
    pub ty: Type,
    pub role: Role,
}

#[derive(Clone)]
pub enum Role {
    Differentiated,
    Constant,
    Closure(Box<ClosureType>),
}

#[derive(Clone)]
pub struct ClosureType {
    pub inputs: Vec<Type>,
    pub output: Type,
    /// The type parameter for the adjoints of what the closure captures.
    pub env: Ident,
    /// The type parameter for their tangents.
    pub tangent_env: Ident,
    /// The type parameter for the closure's pullback.
    pub sweep: Ident,
    /// The type parameter of the closure itself.
    pub generic: Ident,
    /// Its `Fn`, `FnMut` or `FnOnce` bound, as written.
    pub bound: TraitBound,
}

/// The item that a function belongs to.
#[derive(Clone, Default)]
pub struct Owner {
    pub kind: OwnerKind,
    pub generics: Generics,
    pub self_ty: Option<Type>,
    /// Whether it is a trait whose siblings a slice must have too.
    pub is_for_slices: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum OwnerKind {
    /// A free function.
    #[default]
    Module,
    /// A method that carries the attribute itself, so that its block cannot be seen.
    Unseen,
    Impl,
    Trait,
    TraitImpl,
}

impl Param {
    pub(super) fn new((position, input): (usize, &FnArg)) -> Self {
        let (pat, ty) = match input {
            FnArg::Typed(typed) => ((*typed.pat).clone(), (*typed.ty).clone()),
            FnArg::Receiver(receiver) => (receiver_pattern(receiver), receiver_type(receiver)),
        };
        let name = match &pat {
            Pat::Ident(plain) if plain.by_ref.is_none() && plain.subpat.is_none() => {
                plain.ident.clone()
            }
            _ => format_ident!("__argument{position}"),
        };
        let role = Role::Differentiated;
        Self {
            pat,
            name,
            ty,
            role,
        }
    }

    pub fn is_differentiated(&self) -> bool {
        matches!(self.role, Role::Differentiated)
    }

    /// Whether a call can be made again with a clone of it.
    pub fn is_repeatable(&self) -> bool {
        !matches!(self.role, Role::Closure(_)) && types::exclusive_referent(&self.ty).is_none()
    }

    pub(super) fn is_shared_receiver(&self) -> bool {
        let referent = types::shared_referent(&self.ty).and_then(types::ident);
        self.name == "self" && self.is_differentiated() && referent.is_some_and(|it| it == "Self")
    }

    /// The name to show in a message.
    pub fn label(&self) -> String {
        let name = self.name.to_string();
        name.trim_start_matches("r#")
            .trim_start_matches("__")
            .to_owned()
    }
}

fn receiver_pattern(receiver: &syn::Receiver) -> Pat {
    Pat::Ident(syn::PatIdent {
        attrs: Vec::new(),
        by_ref: None,
        mutability: receiver.mutability,
        ident: Ident::new("self", receiver.self_token.span),
        subpat: None,
    })
}

fn receiver_type(receiver: &syn::Receiver) -> Type {
    let span = receiver.self_token.span;
    match &receiver.kind {
        ReceiverKind::Reference(_, lifetime, mutability) => {
            parse_quote_spanned!(span=> &#lifetime #mutability Self)
        }
        ReceiverKind::Typed(_, ty) => (**ty).clone(),
        _ => parse_quote_spanned!(span=> Self),
    }
}
