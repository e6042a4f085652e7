//! What a function's heading says of it.

use syn::{FnArg, ImplItem, ItemFn, ReceiverKind, TraitItem};

use super::value::{Function, Scope};
use crate::source::{Member, MemberItem, ModuleId, has_attribute};

/// How a method takes its receiver.
#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Shared,
    Exclusive,
}

impl Passing {
    pub fn borrow(self) -> &'static str {
        match self {
            Passing::Value => "",
            Passing::Shared => "&",
            Passing::Exclusive => "&mut ",
        }
    }
}

impl<'a> Function<'a> {
    pub fn free(item: &'a ItemFn, scope: Scope<'a>) -> Self {
        Function {
            signature: &item.sig,
            body: &item.block,
            is_plain: scope.module != ModuleId::LIBRARY && !is_annotated(&item.attrs, &[]),
            scope,
            entry: None,
            member: None,
            owner: None,
        }
    }

    /// `None` unless it is a function with a body.
    pub fn of_member(member: Member) -> Option<Self> {
        let (holder, signature, body, attributes) = match member.item? {
            MemberItem::Written(ImplItem::Fn(own)) => {
                (member.block.entry, &own.sig, &own.block, &own.attrs)
            }
            MemberItem::Provided(holder, TraitItem::Fn(own)) => {
                (holder, &own.sig, own.default.as_ref()?, &own.attrs)
            }
            _ => return None,
        };
        Some(Function {
            signature,
            body,
            scope: Scope::of(holder.module),
            entry: None,
            member: Some(member),
            owner: None,
            is_plain: !is_annotated(attributes, &holder.attributes),
        })
    }

    /// As far as its signature tells. Its impl may be for a reference.
    pub fn passing(&self) -> Passing {
        let mutability = match self.signature.inputs.first() {
            Some(FnArg::Receiver(receiver)) => match &receiver.kind {
                ReceiverKind::Reference(_, _, mutability) => mutability,
                ReceiverKind::Typed(_, ty) if let syn::Type::Reference(reference) = &**ty => {
                    &reference.mutability
                }
                _ => return Passing::Value,
            },
            Some(FnArg::Typed(first)) if let syn::Type::Reference(reference) = &*first.ty => {
                &reference.mutability
            }
            _ => return Passing::Value,
        };
        if mutability.is_some() {
            Passing::Exclusive
        } else {
            Passing::Shared
        }
    }

    /// The references that its receiver has around the type that its impl is for.
    pub fn borrows(&self) -> String {
        let of_impl = self.member.map_or(0, |member| member.block.borrows);
        self.passing().borrow().to_owned() + &"&".repeat(of_impl)
    }
}

pub fn is_annotated(own: &[syn::Attribute], outer: &[syn::Attribute]) -> bool {
    let has = |word| {
        has_attribute(own, "differentiate", word) || has_attribute(outer, "differentiate", word)
    };
    has("") && !has("skip")
}
