//! Has rustc confirm that `into`, `as_ref` and their like are std's, where they hand on a derivative.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote_spanned};
use syn::Ident;

use super::code::Builder;
use crate::ir::{Locate, Locator, Plain, Step, Stmt, Ty};
use crate::lower::model::value::Value;
use crate::neighbours::{converts_to_objects, has_inherent};

/// A token for the type of `receiver`, if the runtime's `sort` finds that its method needs a check.
fn sorted(receiver: &Value, sort: &str, span: Span) -> TokenStream {
    let (code, sort) = (&receiver.code, format_ident!("{sort}", span = span));
    quote_spanned! {span=>
        (&{ use __rt::ProbeTarget as _; (&__rt::Probe::of(&#code)).shadow::<__rt::Single>() }).#sort(&#code)
    }
}

pub fn if_derived(receiver: &Value, span: Span) -> TokenStream {
    sorted(receiver, "suspect_if_derived", span)
}

/// The borrow checker passes over what follows a `loop`, so the receiver may have been moved.
fn type_check(check: &str, suspect: TokenStream, result: &Value, span: Span) -> TokenStream {
    let (check, result) = (format_ident!("{check}", span = span), &result.code);
    quote_spanned!(span=> if false { loop {} __rt::confirm::#check(#suspect, &#result); })
}

impl Builder {
    /// `copy` is what the method or the function `name` has made of `receiver`.
    pub fn confirm_std_copy(&mut self, name: &Ident, receiver: &Value, copy: &Value) {
        // Any shadow fits an object's, and not only a derived one.
        if copy.is_active() && (name == "into" || name == "from") && converts_to_objects() {
            let made = &copy.code;
            let shadow =
                quote_spanned!(name.span()=> (&__rt::Probe::of(&#made)).shadow::<__rt::Single>());
            self.guard(
                copy,
                quote_spanned!(name.span()=> __rt::is_no_object(#shadow);),
            );
        }
        if !receiver.ty.is_unknown() || !copy.is_active() {
            return;
        }
        let (span, code) = (name.span(), &receiver.code);
        let suspect = if_derived(receiver, span);
        let (check, suspect) = match name.to_string().as_str() {
            "into" | "from" => ("converts_as_std", suspect),
            "as_ref" => ("lends_as_std", suspect),
            "borrow" => (
                "lends_as_std",
                quote_spanned!(span=> (#suspect, __rt::confirm::WithBorrow.#name())),
            ),
            "clone" if !has_inherent(name) => ("clones_as_std", suspect),
            "clone" | "to_owned" => {
                let made = &copy.code;
                let check = quote_spanned! {span=>
                    match (&#code, &#made) { __clones => #suspect.confirm_copy(__clones, |mut it| it.#name()) }
                };
                return self.guard(copy, check);
            }
            _ => ("is_of_std", suspect),
        };
        self.guard(copy, type_check(check, suspect, copy, span));
    }

    /// The same for `as_ref`, where it may also be that of an annotated impl.
    pub fn confirm_lending(&mut self, receiver: &Value, lent: &Value, span: Span) {
        let (code, suspect) = (&receiver.code, if_derived(receiver, span));
        let suspect =
            quote_spanned!(span=> (&__rt::Probe::of(&#code)).unless_it_has_a_lens(#suspect));
        self.guard(lent, type_check("lends_as_std", suspect, lent, span));
    }

    /// The same for `try_into`. Its `result` has no shadow of its own, so this gives what it holds.
    pub fn confirm_trying(&mut self, receiver: Value, result: &Value, span: Span) -> Value {
        let suspect = sorted(&receiver, "suspect_unless_inert", span);
        let check = type_check("tries_as_std", suspect, result, span);
        if !receiver.is_active() {
            return receiver;
        }
        if receiver.ty.is_sequence() {
            self.emit_plain(check);
            return receiver;
        }
        // A locator that changes nothing, and is dropped with its check if nothing goes through it.
        let locator = self.temporary("at", Ty::Unknown, span);
        let by = Locator::Index {
            base: quote_spanned!(span=> { #check __rt::Whole }),
            index: quote_spanned!(span=> __rt::AsLent),
            span,
        };
        self.stmts.push(Stmt::Locate(Locate { locator, by }));
        receiver.part(Step::Located(locator), TokenStream::new(), Ty::Unknown)
    }

    fn guard(&mut self, result: &Value, code: TokenStream) {
        self.stmts.push(Stmt::Plain(Plain {
            code,
            guards: result.var,
            ..Plain::default()
        }));
    }
}
