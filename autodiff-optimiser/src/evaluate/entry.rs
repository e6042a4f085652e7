//! The call that is differentiated: its arguments come from the caller, and its result goes back.

use syn::{FnArg, ItemFn, ReturnType};

use super::path::Function;
use super::scope::Scope;
use super::value::Value;
use super::{Evaluator, Outcome, decline};
use crate::ir::Var;

impl<'a> Evaluator<'a> {
    pub(super) fn entry(&mut self, function: &'a ItemFn, differentiated: &[bool]) -> Outcome<Var> {
        let mut args = Vec::new();
        for (position, (input, &is_differentiated)) in
            function.sig.inputs.iter().zip(differentiated).enumerate()
        {
            let FnArg::Typed(typed) = input else {
                return Err(decline("it is a method"));
            };
            args.push(self.at_site(position, |this| {
                this.input(&typed.ty, Ok(position), is_differentiated)
            })?);
        }
        let function = Function {
            signature: &function.sig,
            body: &function.block,
            scope: Scope::of(self.module),
            block: None,
            is_plain: false,
        };
        let result = self.inline(&function, &[], args)?;
        // The entry points see only the written type, and not through an alias.
        let ty = match (&result, &function.signature.output) {
            (Value::Array(..), ReturnType::Type(_, ty)) if matches!(**ty, syn::Type::Array(_)) => {
                ty
            }
            _ => {
                return result.scalar().map_err(|_| {
                    decline("its result is neither a float nor a short array of floats")
                });
            }
        };
        // A cotangent follows the parameters.
        let cotangent = self.input(ty, Ok(differentiated.len()), false)?;
        self.library_call("__weighted", vec![result, cotangent])?
            .scalar()
    }
}
