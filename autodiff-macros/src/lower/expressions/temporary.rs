//! A temporary shares the shadows of what it is made from, which is right only while nothing writes it or them.

use syn::Expr;

use crate::ir::Ty;
use crate::lower::builder::copies::is_shared_borrow;
use crate::lower::context::Lower;
use crate::lower::model::value::{Hold, Value};
use crate::lower::syntax::forms::{bare, variable_name};

pub fn is_only_references(ty: &Ty) -> bool {
    match ty {
        Ty::Tuple(fields) => fields.iter().all(is_only_references),
        Ty::Optional(held) => is_only_references(held),
        other => other.references() > 0,
    }
}

impl Lower<'_> {
    /// A block or a closure yields a copy of the variable that it ends in, and a method may change that copy.
    pub fn apart_from_variable(&mut self, written: &Expr, value: Value) -> Value {
        let is_inlined = match written {
            Expr::Block(_) => true,
            Expr::Call(call) => match variable_name(&call.func) {
                Some(name) => self.scope.get(name).is_some(),
                None => !matches!(bare(&call.func), Expr::Path(_)),
            },
            _ => false,
        };
        if is_inlined && value.writable && !value.fresh && !value.ty.has_exclusive() {
            self.ir.copy(value)
        } else if value.hold == Hold::Owned && !is_only_references(&value.ty) {
            // A borrow of a copy, such as `&held.unwrap()`, keeps no writer from the original.
            Value {
                hold: Hold::Volatile,
                ..value
            }
        } else {
            value
        }
    }

    /// Names a receiver such as `&v[1..]`, so that no method can point it elsewhere and take the shadow of `v` along.
    pub fn named_borrow(&mut self, written: &Expr, receiver: Value, args: &[&Expr]) -> Value {
        if !is_shared_borrow(written) || !receiver.is_active() {
            return receiver;
        }
        let receiver = self.before(receiver, args);
        let named = self.ir.evaluate(receiver.code.clone(), receiver.ty.clone());
        Value {
            code: named.code,
            var: named.var,
            fresh: false,
            ..receiver
        }
    }
}
