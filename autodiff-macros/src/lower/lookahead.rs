//! Where an iterator cannot stay lazy, its items are computed ahead of their use. This refuses to, if that would show.

use proc_macro2::LineColumn;
use quote::{quote, quote_spanned};
use syn::visit::{self, Visit};
use syn::{Expr, ExprMethodCall, Ident, Result, spanned::Spanned};

use super::closure::Closure;
use super::scope::Binding;
use super::stream::{Item, Stage, Stream};
use super::syntax::{bare, variable_name};
use super::{Lower, Value};
use crate::ir::{FlowKind, Ty};
use crate::words::among;

/// What the text of a chain shows about its source.
#[derive(Clone, Copy, Default)]
pub struct Supply {
    pub may_be_endless: bool,
    /// Whether another use goes on where this one stops.
    pub is_shared: bool,
}

impl Lower<'_> {
    pub(super) fn collect_ahead(&mut self, stream: &Stream) -> Result<Value> {
        let (what, way_out) = if stream.supply.may_be_endless {
            ("may be endless", "end it with `take`, or use a `for` loop")
        } else if stream.supply.is_shared {
            (
                "advances another",
                "`collect` the items that you need first",
            )
        } else if self.has_effects(stream) {
            (
                "may change a variable",
                "`collect` it first, or use a `for` loop",
            )
        } else if self.depends_on_a_changing_cell(stream) {
            (
                "uses a cell that may change meanwhile",
                "`collect` it first, or use a `for` loop",
            )
        } else if stream.may_resume() {
            return self.collect_to_first_none(stream);
        } else {
            return self.collect(stream);
        };
        let message = format!(
            "#[differentiate] would have to run this iterator to its end here, and it {what}: {way_out}"
        );
        Err(syn::Error::new(stream.written, message))
    }

    /// Only run time tells whether a closure ended the items, and whether any more are asked for.
    fn collect_to_first_none(&mut self, stream: &Stream) -> Result<Value> {
        let is_cut_short = self.accumulator(quote!(false), Ty::Discrete).code;
        let set = |truth| Stage::Set(is_cut_short.clone(), truth);
        let watched = |stage: &Stage| match stage.may_pause() {
            true => vec![set(true), stage.clone(), set(false)],
            false => vec![stage.clone()],
        };
        let stages = stream.stages.iter().flat_map(watched).collect();
        let items = self.collect(&Stream {
            stages,
            ..stream.clone()
        })?;
        let (code, ty) = (&items.code, Ty::Iterator(Box::new(items.ty.element())));
        let code = quote_spanned!(stream.written=> __rt::confirm::Ahead::new(#code, #is_cut_short));
        Ok(self.derived(code, ty, items, FlowKind::Move))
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
            all.visit_block(self.body);
        }
        let start = closure.expr.span().start();
        let is_changed =
            |(name, at): &(Ident, LineColumn)| *at >= start && own.cells.contains(name);
        let names = super::effects::Uses::of(&closure.expr).names;
        let mut called = names
            .iter()
            .filter_map(|name| match closure.scope.get(name)? {
                Binding::Closure(inner) => Some(inner),
                _ => None,
            });
        all.others.iter().any(is_changed) || called.any(|inner| self.uses_a_changing_cell(inner))
    }

    pub(super) fn has_effects(&self, stream: &Stream) -> bool {
        let acts = |stage: &Stage| match stage {
            Stage::Adapter(_, closure) | Stage::Scan(_, closure) => self.changes_captures(closure),
            Stage::Zip(other) | Stage::Pull(other) => self.has_effects(other),
            _ => false,
        };
        self.item_has_effects(&stream.item) || stream.stages.iter().any(acts)
    }

    fn item_has_effects(&self, item: &Item) -> bool {
        match item {
            Item::Mapped(inner, closure) => {
                self.changes_captures(closure) || self.item_has_effects(inner)
            }
            Item::Copied(inner, _) => self.item_has_effects(inner),
            Item::Pair(first, second) | Item::Either(first, second) => {
                self.item_has_effects(first) || self.item_has_effects(second)
            }
            _ => false,
        }
    }

    pub(super) fn changes_captures(&self, closure: &Closure) -> bool {
        self.may_write_in(&closure.scope, &closure.expr, &|parameter| {
            parameter.ty.has_exclusive() || parameter.var.is_some_and(|var| self.vars[var].mutable)
        })
    }

    pub(super) fn supply(&self, chain: &Expr) -> Supply {
        let endless = |may_be_endless| Supply {
            may_be_endless,
            is_shared: false,
        };
        let shared = |supply| Supply {
            is_shared: true,
            ..supply
        };
        match bare(chain) {
            Expr::Range(range) => endless(range.end.is_none()),
            Expr::Reference(borrow) if self.is_stream(chain) => shared(self.supply(&borrow.expr)),
            Expr::Call(call) => match (super::functions::iterator_function(call), &call.args) {
                (Some("zip"), args) => self.supply(&args[0]).beside(self.supply(&args[1]), true),
                (name, _) => {
                    endless(name.is_some_and(|name| among(name, "repeat repeat_with successors")))
                }
            },
            Expr::MethodCall(call) if self.may_be_stream(chain) => {
                let (name, own) = (call.method.to_string(), self.supply(&call.receiver));
                match (name.as_str(), call.args.first()) {
                    ("by_ref", _) => shared(own),
                    ("cycle", _) => Supply {
                        may_be_endless: true,
                        ..own
                    },
                    ("take" | "take_while" | "map_while", _) => Supply {
                        may_be_endless: false,
                        ..own
                    },
                    ("zip" | "chain", Some(other)) => own.beside(self.supply(other), name == "zip"),
                    _ => own,
                }
            }
            other => match variable_name(other).and_then(|name| self.scope.get(name)) {
                Some(Binding::Stream(stream)) => stream.supply,
                _ => Supply::default(),
            },
        }
    }
}

impl Stage {
    /// Whether it can give a `None`, and more items after that.
    fn may_pause(&self) -> bool {
        matches!(self, Stage::Scan(..))
            || matches!(self, Stage::Adapter(name, _) if name == "map_while")
    }
}

impl Stream {
    pub fn may_resume(&self) -> bool {
        let ends_for_good = |stage: &&Stage| {
            matches!(stage, Stage::Fuse | Stage::Flatten)
                || matches!(stage, Stage::Adapter(name, _) if name == "flat_map")
        };
        self.stages
            .iter()
            .rev()
            .take_while(|stage| !ends_for_good(stage))
            .any(Stage::may_pause)
    }

    fn closures(&self) -> Vec<&Closure> {
        let of_stages = self.stages.iter().flat_map(|stage| match stage {
            Stage::Adapter(_, closure) | Stage::Scan(_, closure) => vec![&**closure],
            Stage::Zip(other) | Stage::Pull(other) => other.closures(),
            _ => Vec::new(),
        });
        of_stages.chain(self.item.closures()).collect()
    }
}

impl Item {
    fn closures(&self) -> Vec<&Closure> {
        match self {
            Item::Mapped(inner, closure) => [inner.closures(), vec![closure]].concat(),
            Item::Copied(inner, _) => inner.closures(),
            Item::Pair(first, second) | Item::Either(first, second) => {
                [first.closures(), second.closures()].concat()
            }
            _ => Vec::new(),
        }
    }
}

/// Variables, statics and fields, by their last names.
#[derive(Default)]
struct CellUses {
    /// Those that are used as only cells are.
    cells: Vec<Ident>,
    /// Every mention that is not a mere reading of a cell.
    others: Vec<(Ident, LineColumn)>,
}

fn last_name(place: &Expr) -> Option<&Ident> {
    match bare(place) {
        Expr::Path(path) => path.path.segments.last().map(|last| &last.ident),
        Expr::Field(syn::ExprField {
            member: syn::Member::Named(name),
            ..
        }) => Some(name),
        Expr::Field(syn::ExprField { base: whole, .. })
        | Expr::Index(syn::ExprIndex { expr: whole, .. })
        | Expr::Unary(syn::ExprUnary { expr: whole, .. }) => last_name(whole),
        _ => None,
    }
}

impl<'a> Visit<'a> for CellUses {
    fn visit_expr_method_call(&mut self, call: &'a ExprMethodCall) {
        let method = call.method.to_string();
        let (reads, may_write) = match call.args.len() {
            0 => (
                among(&method, "get borrow read"),
                among(&method, "borrow_mut lock write"),
            ),
            1 => (
                among(&method, "load with_borrow"),
                among(&method, "set update with with_borrow_mut"),
            ),
            _ => (false, method == "store" || method.starts_with("fetch_")),
        };
        self.cells.extend(
            last_name(&call.receiver)
                .filter(|_| reads || may_write)
                .cloned(),
        );
        if !reads {
            visit::visit_expr_method_call(self, call);
        }
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        self.others
            .extend(last_name(expr).map(|name| (name.clone(), name.span().start())));
        visit::visit_expr(self, expr);
    }
}

impl Supply {
    fn beside(self, other: Supply, ends_with_either: bool) -> Supply {
        Supply {
            may_be_endless: if ends_with_either {
                self.may_be_endless && other.may_be_endless
            } else {
                self.may_be_endless || other.may_be_endless
            },
            is_shared: self.is_shared || other.is_shared,
        }
    }
}
