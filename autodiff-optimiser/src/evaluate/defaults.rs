//! The types of the numbers that nothing has settled. Rust makes them `i32` and `f64`, unless code that
//! the evaluator never saw says otherwise; so where that matters, rustc is asked.

use std::collections::{BTreeMap, BTreeSet};

use super::Evaluator;
use super::types::{Class, Shape, TypeId};
use crate::ir::Scalar;

const UNTYPED: &str = "the type of a number is not known here: write it out";

impl Evaluator<'_> {
    /// Gives a number that is still open the type that Rust then would.
    pub(super) fn settle_by_default(&mut self, ty: TypeId) {
        let scalar = match self.types.shape(ty) {
            Shape::Number(Class::Integer) => Scalar::Int("i32"),
            Shape::Number(Class::Float) => Scalar::Float("f64"),
            _ => return,
        };
        let default = self.types.scalar(scalar);
        _ = self.types.unify(ty, default);
    }

    /// For patterns and array lengths, whose literals cannot be asked about.
    pub(super) fn without_witnesses<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.untyped_literals.len();
        let outcome = inside(self);
        self.untyped_literals.truncate(known);
        outcome
    }

    pub(super) fn confirm_defaults(&mut self) -> Result<(), String> {
        let is = |ty, class| matches!(self.types.shape(ty), Shape::Number(own) if *own == class);
        if self
            .must_be_settled
            .iter()
            .any(|&(ty, class)| is(ty, class))
        {
            return Err(UNTYPED.to_owned());
        }
        let mut first_literals = BTreeMap::new();
        for (ty, tag) in &self.untyped_literals {
            first_literals
                .entry(self.types.root(*ty))
                .or_insert(tag.as_str());
        }
        let integers = self
            .widths_that_matter
            .iter()
            .filter(|&&ty| is(ty, Class::Integer));
        let floats = first_literals.keys().filter(|&&ty| is(ty, Class::Float));
        let open: BTreeSet<_> = integers
            .chain(floats)
            .map(|&ty| self.types.root(ty))
            .collect();
        let tags = open.iter().map(|ty| first_literals.get(ty).copied());
        let tags: BTreeSet<&str> = tags.collect::<Option<_>>().ok_or(UNTYPED)?;
        // A closure that mentions a witness is no function pointer.
        if !tags.is_empty() && self.has_function_pointer {
            return Err(UNTYPED.to_owned());
        }
        let replays = self.module.replays(&tags).ok_or(UNTYPED)?;
        let conditions = replays
            .into_iter()
            .map(|replay| (replay, UNTYPED.to_owned()));
        self.assumptions.conditions.extend(conditions);
        open.into_iter().for_each(|ty| self.settle_by_default(ty));
        Ok(())
    }
}
