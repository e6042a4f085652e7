//! What an expression comes to: its structure is known here, and only its numbers are left to run time.

use std::rc::Rc;

use super::chosen::Chosen;
use super::path::Callee;
use super::scope::Scope;
use super::types::{Shape, TypeId};
use super::{Evaluator, Name, Outcome, decline};
use crate::ir::{Slot, Var};

pub const TUPLE: &str = "()";

#[derive(Clone)]
pub enum Value<'a> {
    Scalar(Var),
    /// A struct or a tuple. Ranges and iterators are the library's records.
    Record(Name, Vec<Value<'a>>),
    /// Each variant that it may be has a tuple.
    Enum {
        name: Name,
        tag: Var,
        variants: Vec<Option<Value<'a>>>,
    },
    /// A short array in registers.
    Array(TypeId, Vec<Value<'a>>),
    Sequence(Sequence),
    /// What it points to cannot change, so it is the value itself.
    Shared(Box<Value<'a>>),
    Exclusive(Box<Place<'a>>),
    Closure(&'a syn::ExprClosure, Scope<'a>),
    Function(Rc<Callee<'a>>),
    Opaque,
    /// Stands in for a `Default::default()` until its use tells its type.
    Awaited(TypeId),
}

/// A run of the elements of a region.
#[derive(Clone, PartialEq)]
pub struct Sequence {
    pub region: TypeId,
    /// The indices that lead to it, if it lies inside another sequence of an input.
    pub rows: Vec<Var>,
    pub start: Var,
    pub length: Var,
}

#[derive(Clone)]
pub enum Place<'a> {
    /// Cannot be assigned to, though the elements of a sequence in it can.
    Value(Value<'a>),
    /// One slot for each leaf of the type.
    Slots(TypeId, Vec<Slot>),
    Chosen(Chosen),
}

impl<'a> Value<'a> {
    pub fn unit() -> Self {
        Value::tuple(Vec::new())
    }

    pub fn tuple(fields: Vec<Self>) -> Self {
        Value::Record(TUPLE.into(), fields)
    }

    pub fn shared(self) -> Self {
        Value::Shared(Box::new(self))
    }

    pub fn scalar(&self) -> Outcome<Var> {
        match self {
            Value::Scalar(var) => Ok(*var),
            _ => Err(decline(
                "it takes for a number something that is not known to be one",
            )),
        }
    }

    pub fn is_iterator(&self) -> bool {
        matches!(self, Value::Record(name, _) if name.starts_with("__"))
    }

    /// Whether it is an iterator that keeps its position in a cell.
    pub fn is_cursor(&self) -> bool {
        matches!(self, Value::Record(name, _) if &**name == "__Cursor")
    }

    /// Rebuilds a record, an enum or an array from its changed parts. Any other value stays.
    pub fn map_parts(self, change: &mut dyn FnMut(Self) -> Outcome<Self>) -> Outcome<Self> {
        let mut all =
            |parts: Vec<Self>| parts.into_iter().map(&mut *change).collect::<Outcome<_>>();
        Ok(match self {
            Value::Record(name, fields) => Value::Record(name, all(fields)?),
            Value::Array(region, elements) => Value::Array(region, all(elements)?),
            Value::Enum {
                name,
                tag,
                variants,
            } => {
                let variants = variants
                    .into_iter()
                    .map(|variant| variant.map(&mut *change).transpose());
                Value::Enum {
                    name,
                    tag,
                    variants: variants.collect::<Outcome<_>>()?,
                }
            }
            other => other,
        })
    }
}

impl Place<'_> {
    /// All that it may be.
    pub fn slots(&self) -> impl Iterator<Item = &Slot> {
        let places = match self {
            Place::Value(_) => &[],
            Place::Slots(_, slots) => std::slice::from_ref(slots),
            Place::Chosen(chosen) => &chosen.places[..],
        };
        places.iter().flatten()
    }
}

impl<'a> Evaluator<'a> {
    pub(super) fn type_of(&mut self, value: &Value<'a>) -> TypeId {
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
                        self.absent_payloads.push(payload);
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
            Value::Closure(..) | Value::Function(_) | Value::Opaque => Shape::Opaque,
        };
        self.types.add(shape)
    }

    pub(super) fn type_of_place(&mut self, place: &Place<'a>) -> TypeId {
        match place {
            Place::Value(value) => self.type_of(value),
            Place::Slots(ty, _) | Place::Chosen(Chosen { ty, .. }) => *ty,
        }
    }

    /// Behind one reference, if it is one.
    pub(super) fn dereference(&mut self, place: &Place<'a>) -> Outcome<Option<Place<'a>>> {
        if matches!(place, Place::Slots(ty, _) if !matches!(self.types.shape(*ty), Shape::Reference { .. }))
        {
            return Ok(None);
        }
        Ok(match self.read(place)? {
            Value::Shared(target) => Some(Place::Value(*target)),
            Value::Exclusive(target) => Some(*target),
            _ => None,
        })
    }

    /// Behind every reference.
    pub(super) fn peel(&mut self, mut place: Place<'a>) -> Outcome<Place<'a>> {
        while let Some(target) = self.dereference(&place)? {
            place = target;
        }
        Ok(place)
    }

    pub(super) fn peeled(&mut self, value: Value<'a>) -> Outcome<Value<'a>> {
        let place = self.peel(Place::Value(value))?;
        self.read(&place)
    }

    pub(super) fn borrow(&mut self, place: Place<'a>, is_exclusive: bool) -> Outcome<Value<'a>> {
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
    pub(super) fn part(&mut self, place: &Place<'a>, position: usize) -> Option<Place<'a>> {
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
