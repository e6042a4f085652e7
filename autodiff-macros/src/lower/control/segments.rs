//! A checkpointed loop, as a loop over checkpoints.

use autodiff_source::visit::{self, Visit};
use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Error, Expr, Result, parse_quote_spanned, spanned::Spanned};

use crate::ir::Ty;
use crate::known::Fact;
use crate::lower::context::Lower;
use crate::lower::syntax::forms::{bare, is_literal, is_place, let_chain};

impl Lower<'_> {
    /// A loop as checkpoints of 1, 2, 3, .. turns. For `n` turns, both their number and the length
    /// of the longest are about `sqrt(2 n)`, and `n` need not be known.
    pub fn in_segments(&self, repeat: &Expr, span: Span) -> Result<Expr> {
        let count = quote_spanned!(span=> if __left == 0 { __more = true; break; } __left -= 1;);
        let mut before = Vec::new();
        let segment = match repeat {
            Expr::ForLoop(syn::ExprForLoop {
                label,
                pat,
                expr,
                body,
                ..
            }) => {
                let stmts = &body.stmts;
                if let Some(items) = self.repeatable(expr, &mut before) {
                    quote_spanned!(span=> #label for #pat in #items.skip(__start) { #count #(#stmts)* })
                } else if self.scope.is_active(expr) {
                    return Err(Error::new_spanned(
                        expr,
                        "#[differentiate] cannot resume this iterator in the middle of a \
                         checkpointed loop: loop over a range, or over `.iter()` of a sequence",
                    ));
                } else {
                    before = vec![
                        quote_spanned!(span=> let mut __iterator = ::core::iter::IntoIterator::into_iter(#expr);),
                    ];
                    quote_spanned! {span=> #label loop {
                        #count
                        let ::core::option::Option::Some(__item) = ::core::iter::Iterator::next(&mut __iterator) else { break };
                        let #pat = __item;
                        #(#stmts)*
                    }}
                }
            }
            Expr::While(syn::ExprWhile {
                label, cond, body, ..
            }) => match let_chain(cond) {
                Some(_) => {
                    quote_spanned!(span=> #label loop { #count if #cond #body else { break; } })
                }
                None => quote_spanned!(span=> #label loop { #count if !(#cond) { break; } #body }),
            },
            Expr::Loop(syn::ExprLoop { label, body, .. }) if breaks_with_value(label, body) => {
                return Ok(parse_quote_spanned!(span=> {
                    let mut __length = 0usize;
                    loop {
                        __length += 1;
                        let mut __left = __length;
                        let __ended = #[checkpoint] {
                            '__segment: {
                                Some(#label loop { if __left == 0 { break '__segment None; } __left -= 1; #body })
                            }
                        };
                        if let Some(__value) = __ended { break __value; }
                    }
                }));
            }
            Expr::Loop(syn::ExprLoop { label, body, .. }) => {
                quote_spanned!(span=> #label loop { #count #body })
            }
            other => quote!(#other),
        };
        Ok(parse_quote_spanned!(span=> {
            #(#before)*
            let mut __done = 0usize;
            let mut __length = 0usize;
            loop {
                __length += 1;
                let __start = __done;
                let mut __left = __length;
                let mut __more = false;
                #[checkpoint] { let (): () = #segment; }
                if !__more { break; }
                __done += __length;
            }
        }))
    }

    /// The same iterator, as an expression that can be evaluated once for each segment. What may
    /// only be evaluated once goes into `before`.
    fn repeatable(&self, items: &Expr, before: &mut Vec<TokenStream>) -> Option<TokenStream> {
        let span = items.span();
        let borrowed = |sequence: &Expr| match self.infer(sequence) {
            Ty::Shared(_) => quote!(#sequence),
            Ty::Exclusive(_) => quote_spanned!(span=> &*#sequence),
            _ => quote_spanned!(span=> &#sequence),
        };
        Some(match bare(items) {
            Expr::Range(syn::ExprRange {
                start, limits, end, ..
            }) => {
                let [start, end] =
                    [start, end].map(|bound| bound.as_ref().map(|bound| once(bound, before)));
                quote_spanned!(span=> (#start #limits #end))
            }
            Expr::MethodCall(call) => {
                let (method, name) = (&call.method, call.method.to_string());
                if !Fact::Regular.holds_for(&name) {
                    return None;
                }
                let receiver = if !Fact::Source.holds_for(&name) {
                    self.repeatable(&call.receiver, before)?
                } else if is_place(&call.receiver) {
                    once(&syn::parse2(borrowed(&call.receiver)).ok()?, before)
                } else {
                    return None;
                };
                let argument = match call.args.first() {
                    Some(other) if name == "zip" => Some(self.repeatable(other, before)?),
                    count => count.map(|count| once(count, before)),
                };
                quote_spanned!(span=> #receiver.#method(#argument))
            }
            sequence if matches!(self.infer(sequence), Ty::Shared(_)) => {
                let sequence = once(sequence, before);
                quote_spanned!(span=> #sequence.into_iter())
            }
            _ => return None,
        })
    }
}

/// Whether a `break` in `body` gives its loop a value.
fn breaks_with_value(label: &Option<syn::Label>, body: &syn::Block) -> bool {
    struct Find<'a> {
        label: Option<&'a syn::Lifetime>,
        inner_loops: usize,
        is_found: bool,
    }
    impl Visit<'_> for Find<'_> {
        fn visit_expr(&mut self, expr: &Expr) {
            if let Expr::Break(syn::ExprBreak {
                label,
                expr: Some(_),
                ..
            }) = expr
            {
                self.is_found |= label
                    .as_ref()
                    .map_or(self.inner_loops == 0, |it| Some(it) == self.label);
            }
            let is_loop = usize::from(matches!(expr, Expr::Loop(_)));
            self.inner_loops += is_loop;
            visit::visit_expr(self, expr);
            self.inner_loops -= is_loop;
        }
    }
    let label = label.as_ref().map(|it| &it.name);
    let mut find = Find {
        label,
        inner_loops: 0,
        is_found: false,
    };
    find.visit_block(body);
    find.is_found
}

/// Names the value of `expr`.
fn once(expr: &Expr, before: &mut Vec<TokenStream>) -> TokenStream {
    if is_literal(expr) {
        return quote!(#expr);
    }
    let name = format_ident!("__operand{}", before.len(), span = expr.span());
    before.push(quote!(let #name = #expr;));
    quote!(#name)
}
