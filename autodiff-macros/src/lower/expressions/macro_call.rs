//! Macro calls. Those of std are understood; any other must not see a differentiated value.

use quote::quote;
use syn::{Expr, Macro, Result, parse_quote_spanned, spanned::Spanned};

use crate::known::StdMacro;
use crate::lower::context::Lower;
use crate::lower::model::value::Value;
use crate::lower::syntax::macros;
use crate::lower::syntax::refusal::refuse;

impl Lower<'_> {
    /// A macro call that mentions a differentiated value.
    pub fn macro_call(&mut self, expr: &Expr, call: &Macro) -> Result<Value> {
        if let Some(intrinsic) = macros::intrinsic(call) {
            return self.intrinsic(intrinsic, call);
        }
        let is_local = self.scope.is_local_macro(call);
        if !is_local && let Some(value) = self.array_macro(expr, call)? {
            return Ok(value);
        }
        let Some(mut arguments) = macros::arguments(call).filter(|_| !is_local) else {
            let way_out = "write its code in place, make it a #[differentiate] function, or give it `detach(..)` of the value";
            return Err(refuse(call, "into this macro", way_out));
        };
        match (macros::standard(call), &arguments[..]) {
            (Some(StdMacro::Vec), [contents]) => self.sequence_literal(contents, Some(&call.path)),
            (Some(StdMacro::Dbg), [shown]) => {
                let (value, path) = (self.expr(shown)?, &call.path);
                let value = self.ir.keep(value);
                let code = &value.code;
                self.ir.emit_plain(quote!(#path!(&#code);));
                Ok(value)
            }
            _ if self.scope.only_observes(expr) => Ok(self.observed(expr)),
            (Some(StdMacro::Matches), [choice]) => self.expr(choice),
            (Some(StdMacro::DebugAssert), _) => Err(refuse(
                call,
                "that changes inside a debug assertion",
                "make the change in a statement of its own",
            )),
            _ => {
                self.note_formatting(expr);
                let (eager, mut has_lazy) = (macros::always_evaluated(call), false);
                for (position, argument) in arguments.iter_mut().enumerate() {
                    if matches!(argument, Expr::Lit(_)) {
                        continue;
                    }
                    if position >= eager && self.scope.can_be_copied(argument) {
                        has_lazy = true;
                    } else {
                        *argument = Expr::Verbatim(self.discard_derivative(argument)?.code);
                    }
                }
                let call = Macro {
                    tokens: macros::with_arguments(call, arguments),
                    ..call.clone()
                };
                let call = parse_quote_spanned!(call.span()=> #call);
                Ok(if has_lazy {
                    self.observed(&call)
                } else {
                    self.plain(&call)
                })
            }
        }
    }
}
