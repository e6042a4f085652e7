//! Where an iterator chain begins: a range, a sequence, or a function of `std::iter`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::{Expr, ExprMethodCall, Result, spanned::Spanned};

use crate::ir::{Int, Ty};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Item, Stream};
use crate::lower::model::stream::{Run, View};
use crate::lower::model::value::{Value, can_alias};
use crate::lower::syntax::refusal::refuse;

impl Lower<'_> {
    pub fn stream_over(&mut self, value: Value) -> Stream {
        self.ir.confirm_source(&value, quote!(), false);
        self.stream_unconfirmed(value)
    }

    /// For a source whose shadow may be left behind.
    pub fn stream_unconfirmed(&mut self, value: Value) -> Stream {
        let span = value.span();
        let is_borrowed_iterator =
            matches!(&value.ty, Ty::Exclusive(inner) if matches!(**inner, Ty::Iterator(_)));
        let value = if value.is_active() && !is_borrowed_iterator {
            self.ir.keep_for_loop(value)
        } else {
            value
        };
        let code = &value.code;
        self.elements(
            quote_spanned!(span=> ::core::iter::IntoIterator::into_iter(#code)),
            View::One(value.ty.item()),
            value,
        )
    }

    pub fn elements(&mut self, source: TokenStream, view: View, of: Value) -> Stream {
        let span = of.span();
        match view {
            View::One(ty) if !of.is_active() && !of.ty.is_sequence() => {
                Stream::new(source, Item::Constant(ty), span)
            }
            view => {
                let item = Item::Element {
                    of: Box::new(of),
                    view,
                    run: Some(Run::FROM_ZERO),
                };
                Stream::new(
                    quote!(::core::iter::Iterator::enumerate(#source)),
                    item,
                    span,
                )
            }
        }
    }

    pub fn range_stream(&mut self, range: &syn::ExprRange) -> Result<Stream> {
        let mut bound = |bound: &Option<Box<Expr>>| -> Result<Option<(TokenStream, Int)>> {
            let Some(bound) = bound else { return Ok(None) };
            let (formula, value) = (self.fixed_index(bound), self.discard_derivative(bound)?);
            if let Some(literal @ Int::Literal(_)) = formula {
                return Ok(Some((value.code, literal)));
            }
            let value = Value {
                ty: Ty::Int,
                ..value
            };
            let code = if value.var.is_some_and(|var| !self.ir.vars[var].mutable) {
                value
            } else {
                self.ir.evaluate(value.code, Ty::Int)
            };
            Ok(Some((
                code.code,
                formula.or(code.var.map(Int::Var)).unwrap_or(Int::ZERO),
            )))
        };
        let ((start, first), (end, last)) =
            (bound(&range.start)?.unzip(), bound(&range.end)?.unzip());
        let (limits, is_whole) = (
            range.limits,
            first == Some(Int::ZERO) && matches!(range.limits, syn::RangeLimits::HalfOpen(_)),
        );
        let item = Item::Integer(first.map(|start| Run {
            start,
            ..Run::FROM_ZERO
        }));
        Ok(Stream {
            end: last.filter(|_| is_whole),
            ..Stream::new(quote!(#start #limits #end), item, range.span())
        })
    }

    pub fn function_stream(&mut self, name: &str, call: &syn::ExprCall) -> Result<Stream> {
        let (span, args): (_, Vec<_>) = (call.span(), call.args.iter().collect());
        self.ir.check_is_std(&call.func, name);
        // The closure is made once, so that a `move` closure keeps its state from item to item.
        let mut scope = self.scope.clone();
        if let ("repeat_with" | "successors", Some(closure)) = (name, args.last()) {
            scope.bind(
                &syn::Ident::new("__next", span),
                self.callable(closure)?.into(),
            );
        }
        let chain = match (name, &args[..]) {
            ("zip", [first, second]) => {
                let first = self.stream(first)?;
                let first = self.before_arguments(first, [*second]);
                return self.zip(first, second, span);
            }
            ("once", [item]) => quote_spanned!(span=> [#item].into_iter()),
            ("repeat", [item]) => quote_spanned!(span=> [#item].into_iter().cycle()),
            ("repeat_n", [item, count]) => {
                quote_spanned!(span=> [#item].into_iter().cycle().take(#count))
            }
            ("repeat_with", [_]) => quote_spanned!(span=> (0usize..).map(|_| __next())),
            ("successors", [first, _]) => {
                quote_spanned!(span=> (0usize..).scan(#first, |__state, _| {
                    let __current = ::core::mem::replace(__state, None)?;
                    *__state = __next(&__current);
                    Some(__current)
                }))
            }
            _ => {
                return Err(refuse(call, "into this iterator", "use a `for` loop"));
            }
        };
        self.in_scope(scope, |this| this.stream(&syn::parse2(chain)?))
    }

    pub fn source_stream(&mut self, call: &ExprMethodCall) -> Result<Stream> {
        let (name, text, span) = (&call.method, call.method.to_string(), call.method.span());
        let receiver = &call.receiver;
        if text == "drain" {
            let range = &call.args;
            return self.stream(&syn::parse_quote_spanned!(span=> #receiver.__drained(#range)));
        }
        if text == "into_iter" {
            if self.is_stream(receiver) {
                return self.stream(receiver);
            }
            let value = self.expr(receiver)?;
            self.ir
                .confirm_source(&value, quote_spanned!(span=> .#name()), false);
            let value = self.ir.keep_for_loop(value);
            self.ir.check_no_namesake(&value, name);
            self.confirm_cloning_with_iterator(&value, span);
            let code = &value.code;
            return Ok(self.elements(
                quote_spanned!(span=> #code.#name()),
                View::One(value.ty.item()),
                value,
            ));
        }
        let (place, exclusive) = (self.place(receiver, false)?, text.ends_with("_mut"));
        self.ir.confirm_receiver(call, &place);
        let place = if exclusive && place.fresh {
            self.ir.scratch(place)
        } else {
            self.ir.whole(place)
        };
        let args: Vec<&Expr> = call.args.iter().collect();
        self.check_not_repointed(&place, &args);
        let place = self.before_replacing(place, &args);
        let seen = self.note_target(&place, &args);
        self.ir.check_no_namesake(&place, name);
        let (code, element) = (place.code.clone(), place.ty.element());
        let stars = vec![quote!(*); place.ty.references()];
        let borrowed = place.clone().seen_as(
            quote!(&#(#stars)* #code),
            place.ty.peeled().clone().borrowed(exclusive),
        );
        let of = if exclusive || can_alias(&borrowed) {
            borrowed
        } else {
            self.ir.copy(borrowed)
        };
        let Some(size) = call.args.first() else {
            if exclusive {
                self.ir
                    .confirm_source(&place, quote_spanned!(span=> .#name()), true);
            }
            let item = if place.ty.is_sequence() || exclusive {
                element.borrowed(exclusive)
            } else {
                Ty::Unknown
            };
            return Ok(self.elements(quote_spanned!(span=> #code.#name()), View::One(item), of));
        };
        let size = self.index(size)?;
        self.confirm_target(seen, None);
        let view = View::Slice {
            ty: element.sequence().borrowed(exclusive),
            stride: if text == "windows" {
                Int::ONE
            } else {
                size.clone()
            },
            len: (text == "windows" || text.contains("exact")).then(|| size.clone()),
        };
        let size = size.code(&self.ir.vars, span);
        if exclusive {
            self.ir
                .confirm_source(&place, quote_spanned!(span=> .#name(#size)), true);
        }
        // The windows of an `ndarray` are not yet an iterator.
        let source =
            quote_spanned!(span=> ::core::iter::IntoIterator::into_iter(#code.#name(#size)));
        Ok(self.elements(source, view, of))
    }
}
