//! The methods of an `impl` block, and the block as their owner.

use syn::{ImplItem, ImplItemFn, ItemImpl};

use super::Errors;
use crate::signature::{Options, Owner, OwnerKind};

/// A method of the block, with its own attribute taken off and read.
pub struct Method {
    pub item: ImplItemFn,
    pub options: Options,
}

pub fn methods(block: &mut ItemImpl, options: &Options, errors: &mut Errors) -> Vec<Method> {
    let mut methods = Vec::new();
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item
            && let Some(options) = errors.check(options.for_method(&mut method.attrs))
        {
            methods.push(Method {
                item: method.clone(),
                options,
            });
        }
    }
    methods
}

pub fn owner(block: &ItemImpl, kind: OwnerKind) -> Owner {
    Owner {
        kind,
        generics: block.generics.clone(),
        self_ty: Some((*block.self_ty).clone()),
        ..Owner::default()
    }
}
