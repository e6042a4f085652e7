//! A chain of methods that return their `&mut self`, as one statement for each.

use quote::quote_spanned;
use syn::{Expr, ExprMethodCall, Ident, Result, parse_quote_spanned};

use crate::ir::Ty;
use crate::lower::context::Lower;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::{bare, field_path, is_place};
use crate::neighbours::is_builder;
use crate::second_names::SecondName;

impl Lower<'_> {
    /// Lowers `call` if it follows builders, or is one whose result is dropped.
    pub fn builder_chain(&mut self, call: &ExprMethodCall, expected: &Ty) -> Result<Option<Value>> {
        let ends_in_builder = is_builder(&call.method);
        let (mut steps, mut start) = (
            Vec::from_iter(ends_in_builder.then_some(call)),
            &*call.receiver,
        );
        while let Expr::MethodCall(step) = bare(start)
            && is_builder(&step.method)
        {
            steps.insert(0, step);
            start = &step.receiver;
        }
        if steps.is_empty()
            || ends_in_builder && self.context.is_value_used
            || !self.infer(start).is_unknown()
        {
            return Ok(None);
        }

        let span = call.method.span();
        let name = Ident::new("__built", span);
        let (binding, built): (_, Expr) = match start {
            _ if field_path(start).is_some() => (None, start.clone()),
            _ => {
                let borrow = is_place(start).then(|| quote_spanned!(span=> &mut));
                let binding = quote_spanned!(span=> let mut #name = #borrow #start;);
                (Some(binding), parse_quote_spanned!(span=> #name))
            }
        };
        let on_built = |call: &ExprMethodCall, method| ExprMethodCall {
            receiver: Box::new(built.clone()),
            method,
            ..call.clone()
        };
        let steps =
            (steps.iter()).map(|it| on_built(it, SecondName::WithoutResult.after(&it.method)));
        let last = (!ends_in_builder).then(|| on_built(call, call.method.clone()));
        let block = parse_quote_spanned!(span=> { #binding #(#steps;)* #last });
        self.expecting(&block, expected).map(Some)
    }
}
