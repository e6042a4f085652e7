//! From the text of an iterator chain to a [`Stream`], link by link.

use quote::quote;
use syn::{Expr, ExprMethodCall, PatIdent, Result, spanned::Spanned};

use crate::ir::{Int, IntOp, Ty};
use crate::known::Fact;
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Item, Stage, Stream};
use crate::lower::model::stream::{Pace, Run};
use crate::lower::model::value::Value;
use crate::lower::syntax::forms::{bare, is_place};
use crate::lower::syntax::paths::{iterator_function, name_of};
use crate::lower::syntax::refusal::refuse;

/// The result of a call that the source of a chain borrows.
fn temporary_owner(chain: &mut Expr) -> Option<&mut Expr> {
    let Expr::MethodCall(link) = chain else {
        return None;
    };
    let name = link.method.to_string();
    let borrows = Fact::Source.holds_for(&name) && name != "into_iter";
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
    refuse(
        adapter,
        "through this adapter, after a closure that may change a variable",
        "`collect` the items first",
    )
}

/// From the back, std runs the closures of the items that some adapters drop.
pub fn check_reversible(stream: &Stream, method: &syn::Ident) -> Result<()> {
    match stream.supply.drops_effects {
        true => Err(unrepeatable(method)),
        false => Ok(()),
    }
}

impl Lower<'_> {
    /// Lowers anything that a `for` loop can run over.
    pub fn stream(&mut self, expr: &Expr) -> Result<Stream> {
        // An adapter takes twice the stack of another expression.
        let stream = self.deeper(
            2,
            || expr.span(),
            |this| match bare(expr) {
                Expr::Range(range) => this.range_stream(range),
                _ if let Some(name) = this.drawn_variable(expr) => this.drawn_stream(name),
                _ if this.scope.is_active(expr)
                    && let Some(stream) = this.map_stream(expr)? =>
                {
                    Ok(stream)
                }
                Expr::MethodCall(call) if this.as_map_method(call).is_some() => {
                    this.expr(expr).map(|keys| this.stream_over(keys))
                }
                Expr::MethodCall(call) if this.takes_apart(call) => this.method_stream(call),
                Expr::Call(call)
                    if this.scope.is_active(expr)
                        && let Some(function) = iterator_function(call) =>
                {
                    this.function_stream(function.name, call)
                }
                Expr::Reference(borrow) if this.is_stream(expr) && this.scope.is_active(expr) => {
                    this.held_stream(&borrow.expr)
                }
                other if let Some(Binding::Stream(stream)) = this.scope.binding_of(other) => {
                    Ok((**stream).clone())
                }
                other => {
                    let value = this.with_owner_kept(other)?;
                    Ok(match this.is_last_loan(other) {
                        true => this.stream_unconfirmed(value),
                        false => this.stream_over(value),
                    })
                }
            },
        )?;
        let mut supply = self.supply(expr);
        supply.drops_effects |= stream.supply.drops_effects
            || name_of(expr).is_some_and(|name| Fact::DropsFromBack.holds_for(name))
                && matches!(bare(expr), Expr::MethodCall(_) | Expr::Call(_))
                && (supply.writes_items || self.has_effects(&stream));
        Ok(Stream {
            supply,
            written: expr.span(),
            ..stream
        })
    }

    /// Evaluates a chain that is not taken apart. In `load().iter()`, what `load` returns must outlast the loop.
    fn with_owner_kept(&mut self, chain: &Expr) -> Result<Value> {
        let mut copy = chain.clone();
        let Some(owner) = temporary_owner(&mut copy).filter(|_| !self.scope.is_active(chain))
        else {
            return self.expr(chain);
        };
        let name = syn::Ident::new("__owner", owner.span());
        let kept = self.expr(&std::mem::replace(owner, syn::parse_quote!(#name)))?;
        if let Some(var) = kept.var {
            self.ir.vars[var].mutable = true;
        }
        let mut scope = self.scope.clone();
        scope.bind(&name, kept.into());
        self.in_scope(scope, |this| this.expr(&copy))
    }

    /// Whether a link of a chain is lowered. A constant one is too where it is simple, so that its
    /// floats can be read again instead of saved.
    fn takes_apart(&self, call: &ExprMethodCall) -> bool {
        let (name, whole) = (call.method.to_string(), Expr::MethodCall(call.clone()));
        if self.scope.is_active(&whole) {
            return self.may_be_stream(&whole)
                && !crate::neighbours::returns_iterator(&call.method);
        }
        let follows_known = match bare(&call.receiver) {
            Expr::MethodCall(inner) if !Fact::Source.holds_for(&name) => self.takes_apart(inner),
            Expr::Range(_) => true,
            other => Fact::Source.holds_for(&name) && self.infer(other).is_sequence(),
        };
        follows_known && Fact::Regular.holds_for(&name) && name != "cloned"
    }

    fn method_stream(&mut self, call: &ExprMethodCall) -> Result<Stream> {
        let text = call.method.to_string();
        if Fact::Source.holds_for(&text) {
            return self.source_stream(call);
        }
        if text == "by_ref" {
            return self.held_stream(&call.receiver);
        }
        let stream = self.stream(&call.receiver)?;
        let drops_effects = stream.supply.drops_effects;
        let mut adapted = self.adapter_stream(stream, call)?;
        adapted.supply.drops_effects |= drops_effects;
        Ok(adapted)
    }

    fn adapter_stream(&mut self, stream: Stream, call: &ExprMethodCall) -> Result<Stream> {
        let (name, text) = (&call.method, call.method.to_string());
        let stream = self.before_arguments(stream, &call.args);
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
                ("zip", [other]) => self.zip(stream, other, name.span())?,
                ("chain", [other]) => {
                    let (first, second) = (self.direct(stream)?, self.stream(other)?);
                    let second = self.direct(second)?;
                    let (a, b) = (first.source, second.source);
                    let item =
                        Item::Either(Box::new(first.item), Box::new(second.item)).without_runs();
                    Stream {
                        supply: second.supply,
                        ..Stream::new(quote!(__rt::either(#a, #b)), item, first.span)
                    }
                }
                ("cycle", []) => self
                    .direct(stream)?
                    .adapted(name, quote!(), Item::without_runs),
                ("rev", []) => self.reversed(stream, name)?,
                ("take", [count]) if self.pace_at(name.span()) != Some(Pace::OneByOne) => self
                    .thinned(
                        self.with_items_after_skipped(stream, name.span()),
                        name,
                        count,
                    )?,
                ("skip" | "take" | "step_by", [count]) => self.thinned(stream, name, count)?,
                ("scan", [start, closure]) => {
                    let start = self.expr(start)?;
                    stream.staged(Stage::Scan(self.ir.keep(start), self.callable(closure)?))
                }
                (_, [closure]) => {
                    stream.staged(Stage::Adapter(name.clone(), self.callable(closure)?))
                }
                _ => {
                    return Err(refuse(name, "through this adapter", "use a `for` loop"));
                }
            },
        )
    }

    fn reversed(&mut self, stream: Stream, name: &syn::Ident) -> Result<Stream> {
        check_reversible(&stream, name)?;
        let stream = self.direct(stream)?;
        let source = self.ir.evaluate(stream.source, Ty::Unknown).code;
        let count = self.ir.evaluate(
            quote!(::core::iter::Iterator::size_hint(&#source).0),
            Ty::Int,
        );
        let last = self.ir.as_index(count).apply(IntOp::Excess, Int::ONE);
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
        let code = count.code(&self.ir.vars, name.span());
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
    pub fn direct(&mut self, stream: Stream) -> Result<Stream> {
        if stream.stages.is_empty() {
            return Ok(stream);
        }
        let collected = self.collect_ahead(&stream)?;
        Ok(self.stream_over(collected))
    }

    /// An iterator in a variable, which this use advances and a later one may too.
    pub fn held_stream(&mut self, expr: &Expr) -> Result<Stream> {
        match self.scope.binding_of(expr) {
            Some(Binding::Stream(stream)) => Ok((**stream).clone().shared()),
            Some(_) if self.scope.is_active(expr) => Err(refuse(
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

    pub fn stored(&mut self, stream: Stream) -> Stream {
        let source = self.ir.evaluate(stream.source, Ty::Unknown).code;
        let var = self.ir.vars.newest();
        self.ir.vars[var].mutable = true;
        Stream { source, ..stream }
    }

    /// `let name = an.iterator().chain();`
    pub fn bind_stream(&mut self, binder: &PatIdent, init: &Expr) -> Result<bool> {
        if !self.scope.is_active(init)
            || !self.is_stream(init)
            || matches!(bare(init), Expr::Range(_))
        {
            return Ok(false);
        }
        let stream = self.stream(init)?;
        self.bind_stream_value(binder, stream)?;
        Ok(true)
    }

    pub fn bind_stream_value(&mut self, binder: &PatIdent, mut stream: Stream) -> Result<()> {
        if binder.mutability.is_some() && super::drawn::is_lent(&binder.ident, self.body) {
            return self.bind_drawn(binder, stream);
        }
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
