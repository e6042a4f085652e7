//! Values in cells and arrays: taken apart into numbers, and put together again.

use crate::evaluate::model::regions::Store;
use crate::evaluate::model::types::{Layout, Length, Shape, TypeId};
use crate::evaluate::model::value::{Place, Sequence, Value, is_storable};
use crate::evaluate::{Evaluator, Outcome, Stop, decline};
use crate::ir::{Memory, MemoryKind, Slot, Stmt, Type, Var, WriteKind};

impl<'a> Evaluator<'a> {
    pub fn memory(&mut self, ty: TypeId, kind: MemoryKind) -> Memory {
        self.memory_types.push(ty);
        self.tables.memory(Type::INDEX, kind)
    }

    /// Cells for a value of type `ty`, which live inside `loops`. They are not declared yet.
    pub fn cells(&mut self, ty: TypeId, loops: Vec<Var>) -> Vec<Slot> {
        self.regions.sightings.push((ty, loops));
        self.types
            .leaves(ty)
            .into_iter()
            .map(|leaf| self.memory(leaf.ty, MemoryKind::Cell).into())
            .collect()
    }

    pub fn declare(&mut self, cells: &[Slot]) {
        self.stmts
            .extend(cells.iter().map(|cell| Stmt::Declare(cell.memory)));
    }

    pub fn declared_cells(&mut self, ty: TypeId) -> Place<'a> {
        let cells = self.cells(ty, self.loops.clone());
        self.declare(&cells);
        Place::Slots(ty, cells)
    }

    /// A mutable variable. Without a value, it waits for its first assignment.
    pub fn variable(&mut self, value: Option<Value<'a>>) -> Outcome<Place<'a>> {
        let ty = self.type_at_site("variable");
        if let Some(value) = &value {
            if self.is_in_users_code() && self.owner(value) == "__Indexed" {
                return self
                    .library_call("__cursor", vec![value.clone()])
                    .map(Place::Value);
            }
            if !is_storable(value) || value.is_iterator() {
                return Ok(Place::Value(value.clone()));
            }
            self.store_in(ty, value)?;
        }
        let place = self.declared_cells(ty);
        value
            .map(|value| self.write(&place, &value, WriteKind::Set))
            .transpose()?;
        Ok(place)
    }

    /// Notes that `value` goes into a place of type `ty`.
    pub fn store_in(&mut self, ty: TypeId, value: &Value<'a>) -> Outcome<()> {
        if !is_storable(value) {
            return Err(decline(
                "it stores a closure, an iterator or a `&mut`, or chooses one at run time",
            ));
        }
        let own = self.type_of(value);
        self.types.unify(ty, own)
    }

    pub fn read_slot(&mut self, slot: &Slot) -> Var {
        let slot = Slot {
            lenient: slot.lenient || self.mode.is_lenient && !slot.indices.is_empty(),
            ..slot.clone()
        };
        self.define(self.memory_types[slot.memory.0], slot.read(), &slot.indices)
    }

    pub fn read(&mut self, place: &Place<'a>) -> Outcome<Value<'a>> {
        let (ty, numbers): (_, Vec<Var>) = match place {
            Place::Value(value) => return Ok(value.clone()),
            Place::Slots(ty, slots) => (*ty, slots.iter().map(|own| self.read_slot(own)).collect()),
            Place::Chosen(chosen) => (chosen.ty, self.read_chosen(chosen)?),
        };
        // If nothing of a known type was ever stored here, this cannot be reached.
        self.assemble(ty, &mut numbers.into_iter())
            .ok_or_else(|| self.fail())
    }

    /// Reads by value, which copies an array unless neither it nor the copy is ever written.
    pub fn take(&mut self, place: &Place<'a>) -> Outcome<Value<'a>> {
        let value = self.read(place)?;
        if self.source.is_nest(self.function) && self.may_have_destructor(&value) {
            return Err(decline("a nest would not drop what it moves"));
        }
        self.with_own_arrays(value, false)
    }

    /// If the copies `will_change`, even short arrays get regions of their own: once shared, a region stays so.
    pub fn with_own_arrays(&mut self, value: Value<'a>, will_change: bool) -> Outcome<Value<'a>> {
        let needs_copy = match value {
            Value::Array(..) => will_change && !self.holds_sequences(&value),
            Value::Sequence(Sequence { region, .. }) if self.types.region(region).has_arrays => {
                // A copy would keep the length from being learnt from its use.
                will_change && self.types.region(region).length != Length::Open
                    || !self.types.can_share(region)
            }
            _ => false,
        };
        if needs_copy {
            let region = self.type_of(&value);
            self.regions.copied.push(region);
            return self.clone_value(value, false);
        }
        self.map_parts_apart(value, |this, part| this.with_own_arrays(part, will_change))
    }

    /// Gives each part a site of its own, so that what is made for one is not taken for another's.
    pub fn map_parts_apart(
        &mut self,
        value: Value<'a>,
        mut each: impl FnMut(&mut Self, Value<'a>) -> Outcome<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        let mut position = 0;
        value.map_parts(&mut |part| {
            position += 1;
            self.at_site(position, |this| each(this, part))
        })
    }

    /// `kind` applies to every number.
    pub fn write(&mut self, place: &Place<'a>, value: &Value<'a>, kind: WriteKind) -> Outcome<()> {
        let Place::Slots(ty, slots) = place else {
            return Err(decline(
                "it assigns to a closure, an iterator, a `&mut`, or what a `move` closure holds",
            ));
        };
        self.store_in(*ty, value)?;
        let is_initial = kind == WriteKind::Initialise;
        self.note_store(
            *ty,
            slots,
            if is_initial {
                Store::Initial
            } else {
                Store::Replacement
            },
        );
        let mut numbers = Vec::new();
        self.scatter(*ty, Some(value), &mut numbers);
        for (slot, number) in slots.iter().zip(numbers) {
            self.stmts
                .extend(number.map(|number| Stmt::Write(slot.clone(), number, kind)));
        }
        Ok(())
    }

    /// A write that the user's code can tell from an initialisation.
    pub fn assign(&mut self, place: &Place<'a>, value: &Value<'a>) -> Outcome<()> {
        if let Place::Chosen(chosen) = place {
            return self.change_chosen(chosen, |this, own| this.assign(own, value));
        }
        if let Place::Slots(ty, slots) = place {
            for slot in slots {
                if slot.memory.0 < self.mode.quiet_below {
                    if let Some(&map) = self.mode.maps.first()
                        && self.lessons.maps_in_order.insert(map)
                    {
                        return Err(Stop::Retry);
                    }
                    return Err(decline(
                        "a guard or an iterator's closure has effects, and may not run exactly once",
                    ));
                }
                if slot.indices.is_empty() || self.types.has_reference(*ty) {
                    self.captures.change(slot.memory, &self.loops)?;
                }
                if let Some(&(region, _)) = self.regions.arrays.get(&slot.memory) {
                    self.types
                        .learn(region, |region| region.is_written = true)?;
                }
            }
        }
        self.write(place, value, WriteKind::Set)
    }

    /// One number for each leaf of `ty`, but none for the variants that `value` is not.
    fn scatter(&mut self, ty: TypeId, value: Option<&Value<'a>>, numbers: &mut Vec<Option<Var>>) {
        match (self.types.shape(ty).clone(), value) {
            (_, Some(Value::Scalar(number))) => numbers.push(Some(*number)),
            (Shape::Record(_, types), Some(Value::Record(_, fields))) => {
                types
                    .into_iter()
                    .zip(fields)
                    .for_each(|(ty, field)| self.scatter(ty, Some(field), numbers));
            }
            (Shape::Enum(_, types), Some(Value::Enum { tag, variants, .. })) => {
                numbers.push(Some(*tag));
                types
                    .into_iter()
                    .zip(variants)
                    .for_each(|(ty, variant)| self.scatter(ty, variant.as_ref(), numbers));
            }
            (Shape::Sequence(region), Some(Value::Array(_, elements))) => {
                elements
                    .iter()
                    .for_each(|element| self.scatter(region.element, Some(element), numbers));
            }
            (_, Some(Value::Sequence(sequence))) => {
                numbers.extend(
                    sequence
                        .rows
                        .iter()
                        .chain([&sequence.start, &sequence.length])
                        .copied()
                        .map(Some),
                );
            }
            (Shape::Reference { target, .. }, Some(Value::Shared(value))) => {
                self.scatter(target, Some(value), numbers)
            }
            (Shape::Reference { target, .. }, Some(Value::Exclusive(place)))
                if let Place::Value(slice) = &**place =>
            {
                self.scatter(target, Some(slice), numbers);
            }
            _ => numbers.extend(self.types.leaves(ty).into_iter().map(|_| None)),
        }
    }

    fn assemble(&mut self, ty: TypeId, numbers: &mut std::vec::IntoIter<Var>) -> Option<Value<'a>> {
        let mut all = |this: &mut Self, types: Vec<TypeId>| -> Vec<_> {
            types
                .into_iter()
                .map(|ty| this.assemble(ty, numbers))
                .collect()
        };
        Some(match self.types.shape(ty).clone() {
            Shape::Unknown | Shape::Same(_) | Shape::Count(_) => return None,
            Shape::Opaque => Value::Opaque,
            Shape::Number(_) | Shape::Scalar(_) => Value::Scalar(numbers.next()?),
            Shape::Record(name, fields) => {
                Value::Record(name, all(self, fields).into_iter().collect::<Option<_>>()?)
            }
            Shape::Enum(name, variants) => {
                let tag = numbers.next()?;
                Value::Enum {
                    name,
                    tag,
                    variants: variants
                        .into_iter()
                        .map(|ty| self.assemble(ty, numbers))
                        .collect(),
                }
            }
            Shape::Reference {
                target,
                is_exclusive: false,
            } => self.assemble(target, numbers)?.shared(),
            Shape::Reference {
                target,
                is_exclusive: true,
            } => Value::Exclusive(Box::new(Place::Value(self.assemble(target, numbers)?))),
            Shape::Sequence(region) => {
                let rows = match self.types.layout(ty) {
                    Layout::Registers(length) => {
                        return Some(Value::Array(
                            ty,
                            all(self, vec![region.element; length])
                                .into_iter()
                                .collect::<Option<_>>()?,
                        ));
                    }
                    Layout::Input(path) => numbers.take(path.depth()).collect(),
                    Layout::Memory | Layout::Open => Vec::new(),
                };
                Value::Sequence(Sequence {
                    region: ty,
                    rows,
                    start: numbers.next()?,
                    length: numbers.next()?,
                })
            }
        })
    }

    /// Hands the call to the general path.
    pub fn fail(&mut self) -> Stop {
        self.give_ups += 1;
        let never = self.truth(false);
        self.stmts.push(Stmt::Require(never));
        Stop::Diverged
    }
}
