//! Where an iterator cannot stay lazy, its items are computed ahead of their use. This refuses to, if that would show.

use syn::{Expr, Result};

use super::closure::Closure;
use super::scope::Binding;
use super::stream::{Item, Stage, Stream};
use super::syntax::{bare, variable_name};
use super::{Lower, Value};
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
        } else {
            return self.collect(stream);
        };
        let message = format!(
            "#[differentiate] would have to run this iterator to its end here, and it {what}: {way_out}"
        );
        Err(syn::Error::new(stream.written, message))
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
