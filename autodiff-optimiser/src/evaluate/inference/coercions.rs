//! Rust coerces a reference wherever it knows the type that is wanted, also where the evaluator has dropped that.

use autodiff_source::visit::{self, Visit};

use crate::evaluate::model::types::{Shape, TypeId};
use crate::evaluate::model::value::{Chosen, Place, Value};
use crate::evaluate::{Evaluator, Outcome, decline};

/// The outermost references in a type.
struct References<'a>(Vec<&'a syn::Type>);

impl<'a> Visit<'a> for References<'a> {
    fn visit_type(&mut self, ty: &'a syn::Type) {
        match ty {
            syn::Type::Reference(_) => self.0.push(ty),
            _ => visit::visit_type(self, ty),
        }
    }
}

impl<'a> Evaluator<'a> {
    /// For a type that is not looked into, such as `dyn Fn(&[f64])`.
    pub fn note_references_in(&mut self, ty: &'a syn::Type) -> Outcome<()> {
        let mut references = References(Vec::new());
        references.visit_type(ty);
        for reference in references.0 {
            let written = self.written_type(reference)?;
            self.pending.dropped_types.push(written);
        }
        Ok(())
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
