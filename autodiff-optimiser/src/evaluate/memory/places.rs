//! The types of values, and the places inside them and behind them.

use crate::evaluate::model::types::{Shape, TypeId};
use crate::evaluate::model::value::{Chosen, Place, Sequence, Value};
use crate::evaluate::{Evaluator, Outcome, decline};

impl<'a> Evaluator<'a> {
    pub fn type_of(&mut self, value: &Value<'a>) -> TypeId {
        let shape = match value {
            Value::Scalar(var) => return self.var_types[var.0],
            Value::Array(ty, _)
            | Value::Sequence(Sequence { region: ty, .. })
            | Value::Awaited(ty) => return *ty,
            Value::Record(name, fields) => Shape::Record(
                name.clone(),
                fields.iter().map(|field| self.type_of(field)).collect(),
            ),
            Value::Enum { name, variants, .. } => {
                let of = |variant: &Option<Value<'a>>| match variant {
                    Some(payload) => self.type_of(payload),
                    None => {
                        let payload = self.types.add(Shape::Unknown);
                        self.pending.absent_payloads.push(payload);
                        payload
                    }
                };
                Shape::Enum(name.clone(), variants.iter().map(of).collect())
            }
            Value::Shared(target) => Shape::Reference {
                target: self.type_of(target),
                is_exclusive: false,
            },
            Value::Exclusive(place) => Shape::Reference {
                target: self.type_of_place(place),
                is_exclusive: true,
            },
            Value::Closure(..) | Value::Function(_) | Value::Opaque | Value::Text(_) => {
                Shape::Opaque
            }
        };
        self.types.add(shape)
    }

    pub fn type_of_place(&mut self, place: &Place<'a>) -> TypeId {
        match place {
            Place::Value(value) => self.type_of(value),
            Place::Slots(ty, _) | Place::Chosen(Chosen { ty, .. }) => *ty,
        }
    }

    /// Behind one reference, if it is one.
    pub fn dereference(&mut self, place: &Place<'a>) -> Outcome<Option<Place<'a>>> {
        if matches!(place, Place::Slots(ty, _) if !matches!(self.types.shape(*ty), Shape::Reference { .. }))
        {
            return Ok(None);
        }
        let target = match self.read(place)? {
            Value::Shared(target) => Place::Value(*target),
            Value::Exclusive(target) => *target,
            _ => return Ok(None),
        };
        self.note_borrowed(&target);
        Ok(Some(target))
    }

    /// Behind every reference.
    pub fn peel(&mut self, mut place: Place<'a>) -> Outcome<Place<'a>> {
        while let Some(target) = self.dereference(&place)? {
            place = target;
        }
        Ok(place)
    }

    pub fn peeled(&mut self, value: Value<'a>) -> Outcome<Value<'a>> {
        let place = self.peel(Place::Value(value))?;
        self.read(&place)
    }

    pub fn borrow(&mut self, place: Place<'a>, is_exclusive: bool) -> Outcome<Value<'a>> {
        match &place {
            // Its position is not kept anywhere, so a borrower could not advance it.
            Place::Value(value) if is_exclusive && value.is_iterator() && !value.is_cursor() => {
                Err(decline("it lends an iterator"))
            }
            _ if is_exclusive => Ok(Value::Exclusive(Box::new(place))),
            _ => Ok(self.read(&place)?.shared()),
        }
    }

    /// A field of a record, or the tuple of a variant.
    pub fn part(&mut self, place: &Place<'a>, position: usize) -> Option<Place<'a>> {
        let (ty, slots) = match place {
            Place::Value(Value::Record(_, parts) | Value::Array(_, parts)) => {
                return parts.get(position).cloned().map(Place::Value);
            }
            Place::Value(Value::Enum { variants, .. }) => {
                return variants.get(position)?.clone().map(Place::Value);
            }
            Place::Value(_) => return None,
            Place::Chosen(chosen) => return self.chosen_part(chosen, position),
            Place::Slots(ty, slots) => (*ty, slots),
        };
        let (parts, tags) = match self.types.shape(ty).clone() {
            Shape::Record(_, fields) => (fields, 0),
            Shape::Enum(_, variants) => (variants, 1),
            Shape::Sequence(region) => (vec![region.element; position + 1], 0),
            _ => return None,
        };
        let own = *parts
            .get(position)
            .filter(|&&own| !matches!(self.types.shape(own), Shape::Unknown))?;
        let first = tags
            + parts[..position]
                .iter()
                .map(|&part| self.types.leaves(part).len())
                .sum::<usize>();
        let count = self.types.leaves(own).len();
        Some(Place::Slots(own, slots.get(first..first + count)?.to_vec()))
    }
}
