//! Where an iterator cannot stay lazy, its items are computed ahead of their use. This refuses to, if that would show.

use autodiff_source::visit::Visit;
use proc_macro2::LineColumn;
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Ident, Result, spanned::Spanned};

use crate::ir::{FlowKind, Ty};
use crate::known::{Fact, StdFunction};
use crate::lower::context::Lower;
use crate::lower::model::scope::{Binding, Closure, Item, Stage, Stream};
use crate::lower::model::stream::{Length, Supply};
use crate::lower::model::value::Value;
use crate::lower::syntax::aliases::{Hints, writes_parameters};
use crate::lower::syntax::cells::CellUses;
use crate::lower::syntax::forms::bare;
use crate::lower::syntax::paths::{iterator_function, name_of};
use crate::lower::syntax::uses::Uses;
use crate::neighbours;
use crate::words::identifiers;

/// What an iterator does, and the way out.
type Obstacle = (&'static str, &'static str);

pub fn cannot_collect(stream: &Stream, (what, way_out): Obstacle) -> syn::Error {
    let message = format!(
        "#[differentiate] would have to run this iterator to its end here, and it {what}: {way_out}"
    );
    syn::Error::new(stream.written, message)
}

impl Lower<'_> {
    pub fn collect_ahead(&mut self, stream: &Stream) -> Result<Value> {
        match self.obstacle_to_collecting(stream) {
            Some(obstacle) => Err(cannot_collect(stream, obstacle)),
            None if stream.may_resume() || stream.supply.writes_items => {
                self.collect_watched(stream)
            }
            None => self.collect(stream),
        }
    }

    /// The functions that may be given an iterator which leaves this one.
    pub fn possible_takers(&self) -> Vec<String> {
        let words = identifiers(self.body.to_token_stream())
            .into_iter()
            .map(|it| it.to_string());
        let mut names = Vec::from_iter(words.filter(|it| !Fact::Consumer.holds_for(it)));
        if self.signature.gives_items {
            names.extend(neighbours::callers(&self.signature.name));
        }
        names
    }

    /// For items that go to one of the `takers`, which would find their `size_hint` exact.
    pub fn with_exact_length(&mut self, stream: Stream, takers: Vec<String>) -> Result<Stream> {
        if !neighbours::reaches_size_hint(takers) {
            return Ok(stream);
        }
        if stream.supply.is_uncounted {
            let obstacle = (
                "would then have another `size_hint`, which a callee reads",
                "`collect` it first",
            );
            return Err(cannot_collect(&stream, obstacle));
        }
        let stream = self.stored(stream);
        let source = &stream.source;
        // After a stage, `take` may be what ends the source.
        if !stream.stages.iter().any(|it| matches!(it, Stage::Take(_))) {
            self.ir.emit_plain(
                quote_spanned!(stream.written=> __rt::confirm::has_exact_length(&#source);),
            );
        }
        Ok(stream)
    }

    /// Why it would show if items were computed that nobody asks for.
    pub fn obstacle_to_collecting(&self, stream: &Stream) -> Option<Obstacle> {
        let collect_first = "`collect` it first, or use a `for` loop";
        if stream.supply.may_be_endless {
            Some(("may be endless", "end it with `take`, or use a `for` loop"))
        } else if stream.supply.is_shared {
            Some((
                "advances another",
                "`collect` the items that you need first",
            ))
        } else if self.has_effects(stream) {
            Some(("may change a variable", collect_first))
        } else if self.depends_on_a_changing_cell(stream) {
            Some(("uses a cell that may change meanwhile", collect_first))
        } else {
            None
        }
    }

    /// Only run time tells whether a closure ended the items, and how many are asked for.
    fn collect_watched(&mut self, stream: &Stream) -> Result<Value> {
        let is_cut_short = self.ir.accumulator(quote!(false), Ty::Discrete).code;
        let set = |truth| Stage::Set(is_cut_short.clone(), truth);
        let mut stages = Vec::new();
        // Whether a stage has run since the last item came out.
        let has_run_on = (stream.supply.writes_items && !stream.stages.is_empty())
            .then(|| self.ir.accumulator(quote!(false), Ty::Discrete).code);
        for stage in &stream.stages {
            stages.extend(has_run_on.clone().map(|flag| Stage::Set(flag, true)));
            match stage.may_pause() {
                true => stages.extend([set(true), stage.clone(), set(false)]),
                false => stages.push(stage.clone()),
            }
        }
        stages.extend(has_run_on.clone().map(|flag| Stage::Set(flag, false)));
        let items = self.collect(&Stream {
            stages,
            ..stream.clone()
        })?;
        let (code, ty) = (&items.code, Ty::Iterator(Box::new(items.ty.element())));
        let code = quote_spanned!(stream.written=> __rt::confirm::Ahead::new(#code, #is_cut_short));
        let has_run_on = has_run_on.map_or(quote!(__rt::None), |flag| quote!(__rt::Some(#flag)));
        let code = match stream.supply.writes_items {
            true => quote_spanned!(stream.written=> #code.to_be_finished(#has_run_on)),
            false => code,
        };
        Ok(self.ir.derived(code, ty, items, FlowKind::Move))
    }

    /// Whether a closure uses a cell that it, or any later code, does more with than read.
    fn depends_on_a_changing_cell(&self, stream: &Stream) -> bool {
        stream
            .closures()
            .into_iter()
            .any(|closure| self.uses_a_changing_cell(closure))
    }

    fn uses_a_changing_cell(&self, closure: &Closure) -> bool {
        let (mut own, mut all) = (CellUses::default(), CellUses::default());
        own.visit_expr(&closure.expr);
        if !own.cells.is_empty() {
            // A caller may change it between the items.
            if self.signature.gives_items {
                return true;
            }
            all.visit_block(self.body);
        }
        let start = closure.expr.span().start();
        let is_changed =
            |(name, at): &(Ident, LineColumn)| *at >= start && own.cells.contains(name);
        let names = Uses::of(&closure.expr).names;
        let mut called = names
            .iter()
            .filter_map(|name| match closure.scope.get(name)? {
                Binding::Closure(inner) => Some(inner),
                _ => None,
            });
        all.others.iter().any(is_changed) || called.any(|inner| self.uses_a_changing_cell(inner))
    }

    pub fn has_effects(&self, stream: &Stream) -> bool {
        let acts = |stage: &Stage| match stage {
            Stage::Adapter(_, closure) | Stage::Scan(_, closure) => {
                self.changes_captures(closure, Hints::Ignored)
            }
            Stage::Zip(other) | Stage::Pull(other) => self.has_effects(other),
            _ => false,
        };
        self.item_has_effects(&stream.item) || stream.stages.iter().any(acts)
    }

    fn item_has_effects(&self, item: &Item) -> bool {
        match item {
            Item::Mapped(inner, closure) => {
                self.changes_captures(closure, Hints::Ignored) || self.item_has_effects(inner)
            }
            Item::Copied(inner, _) => self.item_has_effects(inner),
            Item::Pair(first, second) | Item::Either(first, second) => {
                self.item_has_effects(first) || self.item_has_effects(second)
            }
            _ => false,
        }
    }

    pub fn changes_captures(&self, closure: &Closure, hints: Hints) -> bool {
        closure
            .scope
            .may_write_if(&closure.expr, hints, &|parameter| {
                parameter.ty.has_exclusive()
                    || parameter.var.is_some_and(|var| self.ir.vars[var].mutable)
            })
    }

    pub fn supply(&self, chain: &Expr) -> Supply {
        let mut supply = self.supply_of_parts(chain);
        if let Expr::Call(_) | Expr::MethodCall(_) = bare(chain) {
            supply.acts |= !self.scope.is_active(chain) && self.scope.may_write(chain);
            supply.length = supply.length.max(match name_of(chain) {
                Some(name) if Fact::DecidesLength.holds_for(name) => Length::Unknown,
                Some(name) if Fact::BlursLength.holds_for(name) => Length::Doubtful,
                _ => Length::AsSource,
            });
            supply.is_uncounted |= supply.length == Length::Unknown
                || name_of(chain).is_some_and(|name| name == "flat_map" || name == "flatten");
        }
        match bare(chain) {
            Expr::MethodCall(link) if self.may_be_stream(chain) => {
                let name = link.method.to_string();
                if name.ends_with("_mut") || Fact::Source.holds_for(&name) && name != "into_iter" {
                    supply.lends = name.ends_with("_mut");
                } else if supply.lends && name != "zip" && name != "chain" {
                    supply.writes_items |= self.writes_item(link);
                }
            }
            Expr::Reference(borrow) if !self.is_stream(chain) => {
                supply.lends = borrow.mutability.is_some()
            }
            other => {
                let is_named_so = name_of(other).is_some_and(|it| it.to_string().ends_with("_mut"));
                supply.lends |=
                    is_named_so || !self.is_stream(other) && self.infer(other).has_exclusive();
            }
        }
        supply
    }

    /// Whether the function of an adapter may write through a `&mut` in its item.
    fn writes_item(&self, link: &syn::ExprMethodCall) -> bool {
        let Some(function) = link.args.last().filter(|it| self.is_callable(it)) else {
            return false;
        };
        let function = match self.scope.binding_of(function) {
            Some(Binding::Closure(closure)) => &closure.expr,
            _ => function,
        };
        writes_parameters(function, link.args.len() - 1, Hints::Ignored)
    }

    fn supply_of_parts(&self, chain: &Expr) -> Supply {
        let endless = |may_be_endless| Supply {
            may_be_endless,
            ..Supply::default()
        };
        let shared = |supply| Supply {
            is_shared: true,
            ..supply
        };
        match bare(chain) {
            Expr::Range(range) => endless(range.end.is_none()),
            _ if self.drawn_variable(chain).is_some() => Supply {
                is_shared: true,
                is_uncounted: true,
                is_drawn: true,
                length: Length::Unknown,
                ..Supply::default()
            },
            Expr::Reference(borrow) if self.is_stream(chain) => shared(self.supply(&borrow.expr)),
            Expr::Call(call) => match iterator_function(call) {
                Some(function) if function.name == "zip" => self
                    .supply(&call.args[0])
                    .beside(self.supply(&call.args[1]), true),
                function => endless(function.is_some_and(StdFunction::may_be_endless)),
            },
            Expr::MethodCall(call) if self.may_be_stream(chain) => {
                let (name, own) = (call.method.to_string(), self.supply(&call.receiver));
                match (name.as_str(), call.args.first()) {
                    ("by_ref", _) => shared(own),
                    ("cycle", _) => Supply {
                        may_be_endless: true,
                        ..own
                    },
                    _ if Fact::Ends.holds_for(&name) => Supply {
                        may_be_endless: false,
                        ..own
                    },
                    ("zip" | "chain", Some(other)) => own.beside(self.supply(other), name == "zip"),
                    _ => own,
                }
            }
            other => match self.scope.binding_of(other) {
                Some(Binding::Stream(stream)) => stream.supply,
                _ => Supply::default(),
            },
        }
    }
}
