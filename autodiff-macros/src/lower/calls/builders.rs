//! A chain of methods that return their `&mut self`, as one statement for each.

use proc_macro2::TokenStream;
use quote::quote_spanned;
use syn::{Expr, ExprMethodCall, Result, parse_quote_spanned};

use crate::ir::Ty;
use crate::lower::context::Lower;
use crate::lower::model::scope::Binding;
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::{bare, field_path, is_place};
use crate::neighbours::is_builder;
use crate::second_names::{SecondName, receiver_of};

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
        let (mut start, mut code) = (start.clone(), TokenStream::new());
        // Each mention of a `const` is a new value.
        if let Some(root) = leftmost_path(&mut start)
            && self
                .scope
                .binding_of(root)
                .and_then(Binding::value)
                .is_none()
        {
            let constant = std::mem::replace(root, parse_quote_spanned!(span=> __constant));
            code.extend(quote_spanned!(span=> let mut __constant = #constant;));
        }
        if field_path(&start).is_none() {
            let borrow = is_place(&start).then(|| quote_spanned!(span=> &mut));
            code.extend(quote_spanned!(span=> let mut __start = #borrow #start;));
            start = parse_quote_spanned!(span=> __start);
        }
        let on = |receiver: &Expr, call: &ExprMethodCall, method| ExprMethodCall {
            receiver: Box::new(receiver.clone()),
            method,
            ..call.clone()
        };
        let step = |receiver, it: &ExprMethodCall| {
            on(receiver, it, SecondName::WithoutResult.after(&it.method))
        };
        let (first, built) = (step(&start, steps[0]), parse_quote_spanned!(span=> __built));
        code.extend(quote_spanned!(span=> #first;));

        // The later methods are looked up on what the first returns, which a pointer's `DerefMut` may have found.
        if steps.len() > 1 || !ends_in_builder {
            let (receiver, later) = (
                receiver_of(&steps[0].method),
                steps[1..].iter().map(|it| step(&built, it)),
            );
            let last = (!ends_in_builder).then(|| on(&built, call, call.method.clone()));
            code.extend(quote_spanned! {span=>
                let __built = __view!(#start.#receiver(), &mut *#start);
                #(#later;)* #last
            });
        }
        self.expecting(&parse_quote_spanned!(span=> { #code }), expected)
            .map(Some)
    }
}

fn leftmost_path(place: &mut Expr) -> Option<&mut Expr> {
    match place {
        Expr::Path(_) => Some(place),
        Expr::Field(syn::ExprField { base: inner, .. })
        | Expr::Index(syn::ExprIndex { expr: inner, .. })
        | Expr::Unary(syn::ExprUnary {
            expr: inner,
            op: syn::UnOp::Deref(_),
            ..
        })
        | Expr::Reference(syn::ExprReference { expr: inner, .. })
        | Expr::Paren(syn::ExprParen { expr: inner, .. })
        | Expr::Group(syn::ExprGroup { expr: inner, .. }) => leftmost_path(inner),
        _ => None,
    }
}
