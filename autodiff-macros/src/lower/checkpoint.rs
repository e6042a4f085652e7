//! `checkpoint(|| ..)`, and `#[checkpoint]` on a block or a loop.

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::{Attribute, Error, Expr, ExprPath, Ident, Result, parse_quote_spanned, spanned::Spanned};

use super::closure::Closure;
use super::effects::Uses;
use super::scope::Binding;
use super::syntax::{bare, is_compound, is_literal, is_place, root, variable_name};
use super::{Lower, Value, control};
use crate::ir::{Arm, Block, Branch, Checkpoint, Form, Stmt, Ty, VarId};
use crate::words::among;

fn attributes(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    match expr {
        Expr::Block(syn::ExprBlock { attrs, .. })
        | Expr::ForLoop(syn::ExprForLoop { attrs, .. })
        | Expr::Loop(syn::ExprLoop { attrs, .. })
        | Expr::While(syn::ExprWhile { attrs, .. }) => Some(attrs),
        _ => None,
    }
}

fn is_mark(attribute: &Attribute) -> bool {
    attribute.path().is_ident("checkpoint")
}

/// Where the `#[checkpoint]` on a block or a loop is, if it has one.
pub fn mark(expr: &Expr) -> Option<Span> {
    let (Expr::Block(syn::ExprBlock { attrs, .. })
    | Expr::ForLoop(syn::ExprForLoop { attrs, .. })
    | Expr::Loop(syn::ExprLoop { attrs, .. })
    | Expr::While(syn::ExprWhile { attrs, .. })) = expr
    else {
        return None;
    };
    Some(attrs.iter().find(|attr| is_mark(attr))?.path().span())
}

impl Lower<'_> {
    /// The path and the closure of a call to `checkpoint`.
    pub(super) fn as_checkpoint<'e>(
        &self,
        call: &'e syn::ExprCall,
    ) -> Option<(&'e ExprPath, &'e Expr)> {
        let (Expr::Path(path), 1) = (bare(&call.func), call.args.len()) else {
            return None;
        };
        let is_free = !super::call::is_associated(path)
            && variable_name(&call.func).is_none_or(|name| self.scope.get(name).is_none());
        (is_free
            && path.path.segments.last()?.ident == "checkpoint"
            && self.is_callable(&call.args[0]))
        .then(|| (path, &call.args[0]))
    }

    pub(super) fn checkpoint_call(
        &mut self,
        path: &ExprPath,
        work: &Expr,
        expected: &Ty,
    ) -> Result<Value> {
        let span = path.span();
        self.emit_plain(quote_spanned! {span=>
            __rt::checkpoint::is_same(__rt::checkpoint::instance(#path), __rt::checkpoint::<(), fn()>);
        });
        let closure = self.callable(work)?;
        self.checkpoint(&closure, expected, span, |this| {
            this.apply(&closure, Vec::new(), expected)
        })
    }

    pub(super) fn marked(&mut self, expr: &Expr, expected: &Ty, span: Span) -> Result<Value> {
        let mut expr = expr.clone();
        attributes(&mut expr)
            .into_iter()
            .for_each(|attrs| attrs.retain(|attr| !is_mark(attr)));
        if !matches!(expr, Expr::Block(_)) {
            let segments = self.in_segments(&expr, span)?;
            return self.expr(&segments);
        }
        let code = Closure {
            has_state: false,
            expr,
            scope: self.scope.clone(),
        };
        self.checkpoint(&code, expected, span, |this| {
            this.expecting(&code.expr, expected)
        })
    }

    fn checkpoint(
        &mut self,
        code: &Closure,
        expected: &Ty,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        self.check_can_run_again(code, span)?;
        let join = self.open_join(expected.clone(), span);
        let block = self.nested(|this| {
            let value = this.without_watches(lower)?;
            Ok(this.yield_to(join, value))
        })?;
        if !block.exits().is_empty() {
            return Err(Error::new(
                span,
                "#[differentiate] cannot follow a `return`, a `?` or a jump to an outer label \
                 out of a checkpoint: set a variable, and test it afterwards",
            ));
        }
        let form = Form::Checkpoint(Checkpoint {
            changed: changed(code, &block),
            span,
        });
        let arms = vec![Arm {
            flag: self.temporary("took", Ty::Discrete, span),
            pattern: quote!(),
            block,
        }];
        let result = self.joins[join].var;
        let value = self.close_join(join, Stmt::Branch(Branch { result, form, arms }));
        self.use_watches(code);
        Ok(value)
    }

    /// Refuses what the backward sweep could not have a copy of.
    fn check_can_run_again(&mut self, code: &Closure, span: Span) -> Result<()> {
        for binding in code.captures() {
            let (what, way_out) = match binding {
                Binding::ClosureParameter(..) => {
                    ("a closure parameter", "call an annotated function instead")
                }
                Binding::Stream(_) => ("an iterator", "make the iterator inside the checkpoint"),
                Binding::Macro(mentions) if !mentions.is_empty() => (
                    "the variables of a local macro",
                    "define the macro inside the checkpoint",
                ),
                // It may borrow, so the next pass writes it out in place.
                Binding::Variable(variable) if self.plain_closures.contains(&variable.var) => {
                    self.varied.insert(variable.site.as_called());
                    continue;
                }
                _ => continue,
            };
            return Err(Error::new(
                span,
                format!(
                    "a checkpoint keeps a copy of what it uses, and #[differentiate] cannot copy {what}: {way_out}"
                ),
            ));
        }
        Ok(())
    }

    /// A loop as checkpoints of 1, 2, 3, .. turns. For `n` turns, both their number and the length
    /// of the longest are about `sqrt(2 n)`, and `n` need not be known.
    fn in_segments(&self, repeat: &Expr, span: Span) -> Result<Expr> {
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
                } else if self.is_active(expr) {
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
            }) => match control::let_chain(cond) {
                Some(_) => {
                    quote_spanned!(span=> #label loop { #count if #cond #body else { break; } })
                }
                None => quote_spanned!(span=> #label loop { #count if !(#cond) { break; } #body }),
            },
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
                let receiver = if among(&name, "iter windows chunks chunks_exact")
                    && is_place(&call.receiver)
                {
                    once(&syn::parse2(borrowed(&call.receiver)).ok()?, before)
                } else if among(&name, "enumerate rev copied cloned zip skip take step_by") {
                    self.repeatable(&call.receiver, before)?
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

/// Names the value of `expr`.
fn once(expr: &Expr, before: &mut Vec<TokenStream>) -> TokenStream {
    if is_literal(expr) {
        return quote!(#expr);
    }
    let name = format_ident!("__operand{}", before.len(), span = expr.span());
    before.push(quote!(let #name = #expr;));
    quote!(#name)
}

/// The differentiated variables that `block` writes, and that are sure to be there afterwards.
fn changed(code: &Closure, block: &Block) -> Vec<VarId> {
    let mut written = Vec::new();
    block.walk(&mut |stmt| written.extend(stmt.accesses().1.iter().map(|place| place.root)));
    let mut names = Uses::of(&code.expr).names;
    names.sort();
    names.dedup();
    let changed = |name: &Ident| {
        let variable = code.scope.variable(name)?;
        let value = &variable.value;
        let is_written = value
            .shadow
            .places()
            .iter()
            .any(|place| written.contains(&place.root));
        let mut last_use = LastUse {
            name,
            is_borrow: value.ty.has_exclusive(),
            may_move: false,
        };
        last_use.visit_expr(&code.expr);
        (value.writable && is_written && (value.ty.is_float() || !last_use.may_move))
            .then_some(variable.var)
    };
    names.iter().filter_map(changed).collect()
}

/// Finds out whether the last use of a variable may move it.
struct LastUse<'a> {
    name: &'a Ident,
    /// A `&mut` is lent again where another value would be moved.
    is_borrow: bool,
    may_move: bool,
}

impl<'a> Visit<'a> for LastUse<'_> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let is_it = |part: &Expr| variable_name(part) == Some(self.name);
        match expr {
            _ if is_it(expr) => self.may_move |= !self.is_borrow,
            Expr::Assign(assign) => {
                let is_refilled = root(&assign.left) == Some(self.name);
                self.visit_expr(&assign.right);
                self.may_move &= !is_refilled;
            }
            Expr::Binary(binary) if is_compound(&binary.op) => self.visit_expr(&binary.right),
            Expr::Reference(borrow) if is_place(&borrow.expr) => {}
            Expr::Index(_) => {}
            Expr::MethodCall(call)
                if is_it(&call.receiver) && call.method.to_string().starts_with("into") =>
            {
                self.may_move = true
            }
            // What a loop's body moves, it has to put back.
            Expr::ForLoop(repeat) if is_it(&repeat.expr) => self.may_move = true,
            Expr::ForLoop(repeat) => self.visit_expr(&repeat.expr),
            Expr::While(_) | Expr::Loop(_) => {}
            _ => visit::visit_expr(self, expr),
        }
    }
}
