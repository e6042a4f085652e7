//! From the text of an iterator chain to a [`Stream`], link by link.

use proc_macro2::Span;
use quote::quote;
use syn::{Expr, ExprMethodCall, PatIdent, Result, spanned::Spanned};

use super::scope::Binding;
use super::stream::{Item, Run, Stage, Stream};
use super::syntax::{bare, is_place, variable_name};
use super::{Lower, Value};
use crate::ir::{Int, IntOp, Ty};
use crate::words::{among, identifiers};

const SOURCES: &str =
    "iter iter_mut into_iter windows chunks chunks_exact chunks_mut chunks_exact_mut drain";
/// No other type of std has these.
const ITERATOR_ADAPTERS: &str = "enumerate rev skip step_by chain cycle filter_map flat_map scan take_while skip_while map_while";
const SHARED_ADAPTERS: &str =
    "map zip filter take copied cloned flatten inspect by_ref fuse peekable";

fn is_adapter(name: &str) -> bool {
    among(name, SHARED_ADAPTERS) || among(name, ITERATOR_ADAPTERS)
}

/// The result of a call that the source of a chain borrows.
fn temporary_owner(chain: &mut Expr) -> Option<&mut Expr> {
    let Expr::MethodCall(link) = chain else {
        return None;
    };
    let name = link.method.to_string();
    let borrows = among(&name, SOURCES) && name != "into_iter";
    if borrows
        && matches!(
            bare(&link.receiver),
            Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_)
        )
    {
        return Some(&mut link.receiver);
    }
    temporary_owner(&mut link.receiver)
}

fn unrepeatable(adapter: &syn::Ident) -> syn::Error {
    super::refuse(
        adapter,
        "through this adapter, after a closure that may change a variable",
        "`collect` the items first",
    )
}

pub fn is_named_as_iterator(name: &str) -> bool {
    name.ends_with("_iter") || name.starts_with("iter_")
}

impl Lower<'_> {
    /// Whether `expr` is surely an iterator.
    pub(super) fn is_stream(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Range(_) => true,
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                among(&name, SOURCES)
                    || among(&name, ITERATOR_ADAPTERS)
                        && (self.may_be_stream(&call.receiver)
                            || self.suggests_iterator(&call.receiver)
                            || call.args.len() == 1
                                && self.is_callable(&call.args[0])
                                && name != "chain"
                            || name != "scan" && name != "chain" && !self.is_active(&call.receiver))
                    || (among(&name, SHARED_ADAPTERS) || name == "clone")
                        && self.is_stream(&call.receiver)
            }
            Expr::Call(call) => super::functions::iterator_function(call).is_some(),
            Expr::Reference(borrow) => borrow.mutability.is_some() && self.is_stream(&borrow.expr),
            other => {
                matches!(
                    variable_name(other).and_then(|name| self.scope.get(name)),
                    Some(Binding::Stream(_))
                ) || matches!(self.infer(other).peeled(), Ty::Iterator(_))
            }
        }
    }

    /// Whether `expr` is an iterator, given that it is used as one.
    pub(super) fn may_be_stream(&self, expr: &Expr) -> bool {
        self.is_stream(expr)
            || matches!(bare(expr), Expr::MethodCall(call) if is_adapter(&call.method.to_string()))
    }

    /// Whether `expr` is far more likely an iterator than a value with methods of the same names,
    /// as an array or a type of the user's is.
    pub(super) fn suggests_iterator(&self, expr: &Expr) -> bool {
        let Expr::MethodCall(call) = bare(expr) else {
            return self.is_stream(expr);
        };
        let name = call.method.to_string();
        let follows_iterator = || self.suggests_iterator(&call.receiver);
        match name.as_str() {
            _ if self.is_stream(expr) || is_named_as_iterator(&name) => true,
            "map" | "flatten" | "clone" => follows_iterator(),
            "filter" => call.args.iter().any(|arg| self.is_callable(arg)),
            _ => among(&name, SHARED_ADAPTERS) || among(&name, "values keys chars bytes lines"),
        }
    }

    /// Lowers anything that a `for` loop can run over.
    pub(super) fn stream(&mut self, expr: &Expr) -> Result<Stream> {
        let stream = self.deeper(
            || expr.span(),
            |this| match bare(expr) {
                Expr::Range(range) => this.range_stream(range),
                Expr::MethodCall(call) if this.takes_apart(call) => this.method_stream(call),
                Expr::Call(call)
                    if this.is_active(expr)
                        && let Some(name) = super::functions::iterator_function(call) =>
                {
                    this.function_stream(name, call)
                }
                Expr::Reference(borrow) if this.is_stream(expr) && this.is_active(expr) => {
                    this.held_stream(&borrow.expr)
                }
                other
                    if let Some(Binding::Stream(stream)) =
                        variable_name(other).and_then(|name| this.scope.get(name)) =>
                {
                    Ok((**stream).clone())
                }
                other => {
                    let value = this.with_owner_kept(other)?;
                    Ok(this.stream_over(value))
                }
            },
        )?;
        Ok(Stream {
            supply: self.supply(expr),
            written: expr.span(),
            ..stream
        })
    }

    /// Evaluates a chain that is not taken apart. In `load().iter()`, what `load` returns must outlast the loop.
    fn with_owner_kept(&mut self, chain: &Expr) -> Result<Value> {
        let mut copy = chain.clone();
        let Some(owner) = temporary_owner(&mut copy).filter(|_| !self.is_active(chain)) else {
            return self.expr(chain);
        };
        let name = syn::Ident::new("__owner", owner.span());
        let kept = self.expr(&std::mem::replace(owner, syn::parse_quote!(#name)))?;
        if let Some(var) = kept.var {
            self.vars[var].mutable = true;
        }
        let mut scope = self.scope.clone();
        scope.bind(&name, kept.into());
        self.in_scope(scope, |this| this.expr(&copy))
    }

    /// Whether a link of a chain is lowered. A constant one is too where it is simple, so that its
    /// floats can be read again instead of saved.
    fn takes_apart(&self, call: &ExprMethodCall) -> bool {
        let (name, whole) = (call.method.to_string(), Expr::MethodCall(call.clone()));
        if self.is_active(&whole) {
            return self.may_be_stream(&whole);
        }
        let follows_known = match bare(&call.receiver) {
            Expr::MethodCall(inner) if !among(&name, SOURCES) => self.takes_apart(inner),
            Expr::Range(_) => true,
            other => among(&name, SOURCES) && self.infer(other).is_sequence(),
        };
        follows_known
            && among(
                &name,
                "iter windows chunks chunks_exact enumerate zip rev skip take step_by copied",
            )
    }

    fn method_stream(&mut self, call: &ExprMethodCall) -> Result<Stream> {
        let (name, text) = (&call.method, call.method.to_string());
        if among(&text, SOURCES) {
            return self.source_stream(call);
        }
        if text == "by_ref" {
            return self.held_stream(&call.receiver);
        }
        let stream = self.stream(&call.receiver)?;
        let is_direct = stream.stages.is_empty();
        Ok(
            match (text.as_str(), &call.args.iter().collect::<Vec<_>>()[..]) {
                ("fuse", []) if stream.may_resume() => stream.staged(Stage::Fuse),
                ("fuse", []) => stream,
                ("clone" | "cycle", []) if self.has_effects(&stream) => {
                    return Err(unrepeatable(name));
                }
                ("clone", []) => stream.duplicated(name.span()),
                ("peekable", []) => {
                    // Peeking rebuilds an item, which must not run the user's closures a second time.
                    let is_settled = is_direct && !stream.item.calls_closure();
                    let stream = if is_settled {
                        stream
                    } else {
                        self.collect_ahead(&stream)
                            .map(|items| self.stream_over(items))?
                    };
                    stream.adapted(name, quote!(), |item| item)
                }
                ("map", [closure]) if is_direct => Stream {
                    item: Item::Mapped(Box::new(stream.item), self.callable(closure)?),
                    ..stream
                },
                ("copied" | "cloned", []) if is_direct => Stream {
                    item: Item::Copied(Box::new(stream.item), name.clone()),
                    ..stream
                },
                ("copied" | "cloned", []) => stream.staged(Stage::Copied(name.clone())),
                ("enumerate", []) if is_direct => stream.adapted(name, quote!(), |item| {
                    Item::Pair(
                        Box::new(Item::Integer(Some(Run::FROM_ZERO))),
                        Box::new(item),
                    )
                }),
                ("enumerate", []) => stream.staged(Stage::Enumerate),
                ("flatten", []) => stream.staged(Stage::Flatten),
                ("zip", [other]) => {
                    let other = self.stream(other)?;
                    self.zip(stream, other, name.span())?
                }
                ("chain", [other]) => {
                    let (first, second) = (self.direct(stream)?, self.stream(other)?);
                    let second = self.direct(second)?;
                    let (a, b) = (first.source, second.source);
                    let item =
                        Item::Either(Box::new(first.item), Box::new(second.item)).without_runs();
                    Stream::new(quote!(__rt::either(#a, #b)), item, first.span)
                }
                ("cycle", []) => self
                    .direct(stream)?
                    .adapted(name, quote!(), Item::without_runs),
                ("rev", []) => self.reversed(stream, name)?,
                ("skip" | "take" | "step_by", [count]) => self.thinned(stream, name, count)?,
                ("scan", [start, closure]) => {
                    let start = self.expr(start)?;
                    stream.staged(Stage::Scan(self.keep(start), self.callable(closure)?))
                }
                (_, [closure]) => {
                    stream.staged(Stage::Adapter(name.clone(), self.callable(closure)?))
                }
                _ => {
                    return Err(super::refuse(
                        name,
                        "through this adapter",
                        "use a `for` loop",
                    ));
                }
            },
        )
    }

    pub(super) fn zip(&mut self, first: Stream, second: Stream, span: Span) -> Result<Stream> {
        // An endless one cannot be collected, so it leads. That computes one more of its items, to no effect.
        let is_pure = |side: &Stream| !side.supply.is_shared && !self.has_effects(side);
        if second.supply.may_be_endless
            && !second.stages.is_empty()
            && is_pure(&first)
            && is_pure(&second)
        {
            let first = self.direct(first)?;
            let first = self.stored(first);
            return Ok(second
                .staged(Stage::Zip(Box::new(first)))
                .staged(Stage::Flip));
        }
        let second = self.direct(second)?;
        if !first.stages.is_empty() {
            return Ok(first.staged(Stage::Zip(Box::new(self.stored(second)))));
        }
        let name = syn::Ident::new("zip", span);
        Ok(first.adapted(&name, second.source, |item| {
            Item::Pair(Box::new(item), Box::new(second.item))
        }))
    }

    fn reversed(&mut self, stream: Stream, name: &syn::Ident) -> Result<Stream> {
        let stream = self.direct(stream)?;
        // From the back, these run the closures of the items that they drop.
        let drops_items = |word: &syn::Ident| among(&word.to_string(), "take zip step_by");
        if self.has_effects(&stream) && identifiers(stream.source.clone()).iter().any(drops_items) {
            return Err(unrepeatable(name));
        }
        let source = self.evaluate(stream.source, Ty::Unknown).code;
        let count = self.evaluate(
            quote!(::core::iter::Iterator::size_hint(&#source).0),
            Ty::Int,
        );
        let last = self.as_index(count).apply(IntOp::Excess, Int::ONE);
        Ok(
            Stream { source, ..stream }.adapted(name, quote!(), |mut item| {
                item.change_runs(&|run| {
                    Some(Run {
                        start: run.at(last.clone()),
                        descends: !run.descends,
                        ..run
                    })
                });
                item
            }),
        )
    }

    /// `skip`, `take` or `step_by`
    fn thinned(&mut self, stream: Stream, name: &syn::Ident, count: &Expr) -> Result<Stream> {
        let count = self.index(count)?;
        let code = count.code(&self.vars, name.span());
        if !stream.stages.is_empty() || name != "take" && stream.item.calls_closure() {
            let count = Value::plain(quote!((#code)), Ty::Int);
            let stage = if name == "skip" {
                Stage::Skip
            } else if name == "take" {
                Stage::Take
            } else {
                Stage::StepBy
            };
            return Ok(stream.staged(stage(count)));
        }
        Ok(stream.adapted(name, code, |mut item| {
            item.change_runs(&|run| match name.to_string().as_str() {
                "skip" => Some(Run {
                    start: run.at(count.clone()),
                    ..run
                }),
                "step_by" => Some(Run {
                    step: run.step * count.clone(),
                    ..run
                }),
                _ => Some(run),
            });
            item
        }))
    }

    /// The same items from a stream without stages: they are collected first if need be.
    pub(super) fn direct(&mut self, stream: Stream) -> Result<Stream> {
        if stream.stages.is_empty() {
            return Ok(stream);
        }
        let collected = self.collect_ahead(&stream)?;
        Ok(self.stream_over(collected))
    }

    /// An iterator in a variable, which this use advances and a later one may too.
    pub(super) fn held_stream(&mut self, expr: &Expr) -> Result<Stream> {
        match variable_name(expr).and_then(|name| self.scope.get(name)) {
            Some(Binding::Stream(stream)) => Ok((**stream).clone().shared()),
            Some(_) if self.is_active(expr) => Err(super::refuse(
                expr,
                "through this iterator",
                "bind it with `let mut` first",
            )),
            _ => {
                let stream = self.stream(expr)?;
                let stream = self.direct(stream)?;
                let is_place = is_place(expr);
                Ok(if is_place {
                    Stream {
                        source: self.verbatim(expr).code,
                        ..stream
                    }
                } else {
                    self.stored(stream)
                }
                .shared())
            }
        }
    }

    pub(super) fn stored(&mut self, stream: Stream) -> Stream {
        let source = self.evaluate(stream.source, Ty::Unknown).code;
        let var = self.vars.newest();
        self.vars[var].mutable = true;
        Stream { source, ..stream }
    }

    /// `let name = an.iterator().chain();`
    pub(super) fn bind_stream(&mut self, binder: &PatIdent, init: &Expr) -> Result<bool> {
        if !self.is_active(init) || !self.is_stream(init) || matches!(bare(init), Expr::Range(_)) {
            return Ok(false);
        }
        let stream = self.stream(init)?;
        self.bind_stream_value(binder, stream)?;
        Ok(true)
    }

    pub(super) fn bind_stream_value(
        &mut self,
        binder: &PatIdent,
        mut stream: Stream,
    ) -> Result<()> {
        if binder.mutability.is_some() {
            stream = self.direct(stream)?;
            stream = Stream {
                item: stream.item.without_runs(),
                end: None,
                ..stream
            };
        }
        let stream = self.stored(stream);
        self.scope.bind(&binder.ident, stream.into());
        Ok(())
    }
}
