//! Rust coerces a reference wherever it knows the type that is wanted, also where the evaluator has dropped that.

use crate::evaluate::model::types::{Shape, TypeId};
use crate::evaluate::model::value::{Chosen, Place, Value};
use crate::evaluate::{Evaluator, Outcome, decline};

impl<'a> Evaluator<'a> {
    /// For what `*`, a `&` pattern or `clone` has given. If that is still a reference, Rust may have had one fewer, and made a copy.
    pub fn note_stripped(&mut self, target: &Place<'a>) {
        if let Place::Value(inner @ (Value::Shared(_) | Value::Exclusive(_))) = target {
            let ty = self.type_of(inner);
            self.pending.strips_a_reference |=
                matches!(inner, Value::Exclusive(_)) || !self.types.regions(ty).is_empty();
        }
    }

    /// Rust coerces a `&&T` to a `&T` at any signature.
    pub fn rule_out_doubled_references(&self) -> Result<(), String> {
        let is_doubled = |&ty: &TypeId| match *self.types.shape(ty) {
            Shape::Reference { target, .. } => {
                matches!(self.types.shape(target), Shape::Reference { .. })
            }
            _ => false,
        };
        let mut handed_over = self
            .pending
            .escaped_types
            .iter()
            .chain(&self.pending.unjoined_types);
        match self.pending.strips_a_reference && handed_over.any(is_doubled) {
            true => Err(self.located(None, "it hands over a reference to a reference, which may have been coerced: leave out the `&`")),
            false => Ok(()),
        }
    }

    pub fn note_borrowed(&mut self, target: &Place<'a>) {
        let key = match target {
            Place::Value(Value::Record(key, _) | Value::Enum { name: key, .. }) => key,
            Place::Slots(ty, _) | Place::Chosen(Chosen { ty, .. })
                if let Shape::Record(key, _) | Shape::Enum(key, _) = self.types.shape(*ty) =>
            {
                key
            }
            _ => return,
        };
        if key.contains("::") {
            self.pending.borrowed_types.insert(key.clone());
        }
    }

    /// No reference to a type with `Deref` can have met a dropped one to its target, or one in a skipped arm.
    pub fn rule_out_dropped_coercions(&mut self) -> Result<(), String> {
        for key in std::mem::take(&mut self.pending.borrowed_types) {
            let ty = self.types.add(Shape::Record(key, Vec::new()));
            let Some(own) = self
                .own_type(ty)
                .filter(|_| self.may_implement(ty, "Deref"))
            else {
                continue;
            };
            let target = self.associated_type(ty, "Target").ok().flatten();
            let referent = |ty| match self.types.shape(ty) {
                Shape::Reference { .. } => Some(self.referent(ty)),
                _ => None,
            };
            let is_own = |ty| self.own_type(ty) == Some(own);
            let may_be_target = |ty| match (
                self.types.shape(ty),
                target.map(|own| self.types.shape(own)),
            ) {
                (Shape::Unknown, _) => false,
                (shape, Some(Shape::Sequence(_))) => matches!(shape, Shape::Sequence(_)),
                (_, Some(Shape::Scalar(_))) => self.types.class(ty).is_some(),
                _ => !is_own(ty),
            };
            if self.all_dropped().filter_map(referent).any(may_be_target)
                || self
                    .all_unjoined()
                    .into_iter()
                    .filter_map(referent)
                    .any(is_own)
            {
                let reason = format!(
                    "a reference to `{}` may have been coerced through `Deref`",
                    own.name
                );
                return Err(self.located(None, &reason));
            }
        }
        Ok(())
    }

    /// For a type that only its use has told. If that was behind a reference, it may be what another was coerced to.
    pub fn rule_out_coerced_type(&mut self, ty: TypeId) -> Outcome<()> {
        if !self.types.was_learnt_behind_reference(ty) {
            return Ok(());
        }
        let any = self.types.add(Shape::Unknown);
        let may_deref =
            self.may_implement(any, "Deref") || self.source.survey.may_have_impl_of("Deref");
        if may_deref || matches!(self.types.shape(ty), Shape::Sequence(_)) {
            return Err(decline(
                "only a reference tells the type of a default or an `into()`: write it out",
            ));
        }
        Ok(())
    }
}
