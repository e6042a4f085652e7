//! A function whose body is known, and the scope that the body begins in.

use syn::{FnArg, ImplItem, Item, ItemFn, ItemImpl, ReceiverKind, TraitItem};

use super::scope::{Binding, Scope};
use super::types::{Shape, TypeId};
use super::{Evaluator, Outcome, decline};
use crate::source::{Entry, Impl, Member, MemberItem, ModuleId, has_attribute};

#[derive(Clone)]
pub struct Function<'a> {
    pub signature: &'a syn::Signature,
    pub body: &'a syn::Block,
    pub scope: Scope<'a>,
    /// For a function of a module.
    pub entry: Option<&'static Entry>,
    /// For one of an impl.
    pub member: Option<Member>,
    /// The type through which it was named.
    pub owner: Option<TypeId>,
    /// Whether it lacks `#[differentiate]`. Its derivative is then a rule's, if it has one.
    pub is_plain: bool,
}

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

fn is_annotated(own: &[syn::Attribute], outer: &[syn::Attribute]) -> bool {
    let has = |word| {
        has_attribute(own, "differentiate", word) || has_attribute(outer, "differentiate", word)
    };
    has("") && !has("skip")
}

impl<'a> Evaluator<'a> {
    pub(super) fn function(&self, entry: &'static Entry) -> Outcome<Function<'a>> {
        let Some(Item::Fn(item)) = self.source.item(entry) else {
            return Err(decline(&format!(
                "an attribute may change `{}`",
                entry.name
            )));
        };
        Ok(Function {
            entry: Some(entry),
            ..Function::free(item, Scope::of(entry.module))
        })
    }

    pub(super) fn library_function(&self, name: &str) -> Option<Function<'a>> {
        self.function(self.source.library_entry(name)?).ok()
    }

    pub(super) fn impl_block(&self, block: &Impl) -> Outcome<&'a ItemImpl> {
        match self.source.item(block.entry) {
            Some(Item::Impl(parsed)) if self.source.exists(block.entry.module, self.home) => {
                Ok(parsed)
            }
            _ => Err(decline("it uses an impl that an attribute may change")),
        }
    }

    /// The scope of a member's code, with `Self` and the parameters of its impl or its trait.
    pub(super) fn member_scope(
        &mut self,
        member: Member,
        owner: Option<TypeId>,
    ) -> Outcome<Scope<'a>> {
        let block = self.impl_block(member.block)?;
        let of_impl = self.in_scope(Scope::of(member.block.entry.module), |this| {
            this.bind_generics(&block.generics, &[]);
            this.scope
                .bind(&"Self", Binding::Type(&block.self_ty, this.scope.clone()));
            if let Some(owner) = owner.filter(|_| block.generics.type_params().next().is_some()) {
                let own = this.written_type(&block.self_ty)?;
                this.types.agree(owner, this.referent(own))?;
            }
            Ok(this.scope.clone())
        })?;
        let mut scope = match (member.item, &block.trait_) {
            (Some(MemberItem::Provided(entry, _)), Some((path, _))) => {
                let (own, given) = self.in_scope(of_impl.clone(), |this| {
                    Ok((
                        this.written_type(&block.self_ty)?,
                        this.path_arguments(path)?,
                    ))
                })?;
                self.in_scope(Scope::of(entry.module), |this| {
                    this.source
                        .generics(entry)
                        .into_iter()
                        .for_each(|generics| this.bind_generics(generics, &given));
                    // To a trait's own code, `Self` is a parameter, whose items are not the type's.
                    this.scope.bind(&"Self", Binding::TypeParameter(own));
                    this.scope.clone()
                })
            }
            _ => of_impl.clone(),
        };
        for item in &block.items {
            if let ImplItem::Type(own) = item {
                scope.bind(
                    &format!("Self::{}", own.ident),
                    Binding::Type(&own.ty, of_impl.clone()),
                );
            }
        }
        Ok(scope)
    }

    /// Behind every reference.
    pub(super) fn referent(&self, mut ty: TypeId) -> TypeId {
        while let Shape::Reference { target, .. } = self.types.shape(ty) {
            ty = *target;
        }
        ty
    }
}
