//! The scope that a function's body begins in.

use syn::{ImplItem, Item, ItemImpl};

use crate::evaluate::model::types::{Shape, TypeId};
use crate::evaluate::model::value::{Binding, Function, Scope};
use crate::evaluate::{Evaluator, Outcome, decline};
use crate::source::{Entry, Impl, Member, MemberItem};

impl<'a> Evaluator<'a> {
    pub fn function(&self, entry: &'static Entry) -> Outcome<Function<'a>> {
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

    pub fn library_function(&self, name: &str) -> Option<Function<'a>> {
        self.function(self.source.library_entry(name)?).ok()
    }

    pub fn impl_block(&self, block: &Impl) -> Outcome<&'a ItemImpl> {
        match self.source.item(block.entry) {
            Some(Item::Impl(parsed)) if self.source.exists(block.entry.module, self.home) => {
                Ok(parsed)
            }
            _ => Err(decline("it uses an impl that an attribute may change")),
        }
    }

    /// The scope of a member's code, with `Self` and the parameters of its impl or its trait.
    pub fn member_scope(&mut self, member: Member, owner: Option<TypeId>) -> Outcome<Scope<'a>> {
        let block = self.impl_block(member.block)?;
        let of_impl = self.in_scope(Scope::of(member.block.entry.module), |this| {
            this.bind_generics(&block.generics, &[]);
            this.scope
                .bind(&"Self", Binding::Type(&block.self_ty, this.scope.clone()));
            if let Some(owner) =
                owner.filter(|_| block.generics.params.len() > block.generics.lifetimes().count())
            {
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
    pub fn referent(&self, mut ty: TypeId) -> TypeId {
        while let Shape::Reference { target, .. } = self.types.shape(ty) {
            ty = *target;
        }
        ty
    }
}
