//! What is written beside a call, so that a mistake which no type shows cannot pass unnoticed.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::Emitter;
use super::callee::{may_be_inert, sibling_path};
use crate::analyse::Path;
use crate::ir::{Arg, ArgValue, Call, Callable, Callee};

/// The free function that an argument names.
fn named_function(arg: &Arg) -> Option<&Callee> {
    match &arg.value {
        ArgValue::Callable {
            callable: Callable::Named(callee),
            ..
        } if matches!(**callee, Callee::Function(_)) => Some(callee),
        _ => None,
    }
}

/// Whether the call has a callable argument, and it or that argument names a free function, which a plain one may shadow.
pub fn has_names_to_confirm(call: &Call) -> bool {
    let has_callable = call
        .args
        .iter()
        .any(|arg| matches!(arg.value, ArgValue::Callable { .. }));
    match &call.callee {
        Callee::Function(path) => has_callable && path.segments[0].ident != "__rt",
        Callee::Associated(_) | Callee::Method { .. } => {
            call.args.iter().any(|arg| named_function(arg).is_some())
        }
        Callee::Operator(_) | Callee::Closure(..) => false,
    }
}

impl Emitter<'_> {
    /// The statements that check the names in such a call, and the plain call from which rustc infers their generic arguments.
    pub(super) fn confirmation_of_names(&self, call: &Call) -> Option<(TokenStream, TokenStream)> {
        (has_names_to_confirm(call) && self.path != Path::Listed).then_some(())?;
        let (span, mut checks, mut args) = (call.span, TokenStream::new(), Vec::new());
        for (position, arg) in call.args.iter().enumerate() {
            args.push(match (&arg.value, named_function(arg)) {
                (ArgValue::Plain(code), _) => code.clone(),
                (ArgValue::Callable { borrow, plain, .. }, None) => quote!(#borrow #plain),
                (ArgValue::Callable { borrow, plain, .. }, Some(function)) => {
                    let name = format_ident!("__named{position}");
                    let (imports, check, _) = sibling_path(function, "stands_for", 1);
                    let check = imports.into_iter().rev().fold(
                        quote_spanned!(span=> #check(&#name);),
                        |inner, import| quote!({ #import #inner }),
                    );
                    checks.extend(quote!(let #name = #plain; #check));
                    quote!(#borrow #name)
                }
            });
        }
        Some(match &call.callee {
            // A copy of the function would not tell a closure the types of its parameters.
            Callee::Function(path) => (
                quote_spanned!(span=> #checks let ref __function = #path; let __callee = *__function;),
                quote_spanned!(span=> (*__function)(#(#args),*)),
            ),
            Callee::Associated(path) => (checks, quote_spanned!(span=> #path(#(#args),*))),
            Callee::Method {
                name, turbofish, ..
            } => {
                let (receiver, args) = (&args[0], &args[1..]);
                (
                    checks,
                    quote_spanned!(span=> #receiver.#name #turbofish(#(#args),*)),
                )
            }
            Callee::Operator(_) | Callee::Closure(..) => return None,
        })
    }

    /// `plain` runs if no argument holds a float. The first may still be text that another function wrote floats into.
    pub(super) fn reading_no_text(&self, call: &Call, plain: TokenStream) -> TokenStream {
        let may_read = !matches!(&call.callee, Callee::Method { name, .. } if name != "parse");
        let first = call.args.first().filter(|_| may_read && may_be_inert(call));
        let Some(Arg {
            value: ArgValue::Plain(first),
            shadow: Some(place),
            ..
        }) = first
        else {
            return plain;
        };
        if self.position_of(place.root).is_some() {
            return plain;
        }
        quote_spanned! {call.span=>
            let __is_text = __rt::confirm::may_hold_floats(&#first);
            let __read = #plain;
            if __is_text { __rt::confirm::not_floats((&__rt::Probe::of(&__read)).float_count(&__read)); }
            __read
        }
    }
}
