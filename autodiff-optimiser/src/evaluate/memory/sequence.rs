//! Slices, arrays and `Vec`s. Each region allocates its sequences one after another in its arrays.

use crate::evaluate::model::regions::{Event, Part, Store};
use crate::evaluate::model::types::{Layout, Length, Region, Shape, TypeId};
use crate::evaluate::model::value::{Place, Sequence, Value};
use crate::evaluate::{Evaluator, Outcome, Stop, decline};
use crate::ir::{Memory, MemoryKind, Op, Slot, Step, Stmt, Var, WriteKind};

enum Container {
    Registers(TypeId, usize),
    Elsewhere(Sequence),
}

impl<'a> Evaluator<'a> {
    pub fn part_of_region(&mut self, region: TypeId, part: Part) -> Memory {
        let region = self.types.root(region);
        if let Some(&memory) = self.regions.parts.get(&(region, part)) {
            return memory;
        }
        let (ty, kind) = match part {
            Part::Top | Part::Leaves => (self.types.index(), MemoryKind::Cell),
            Part::Leaf(position) => {
                let leaf = self.types.leaves(self.types.region(region).element)[position];
                (
                    leaf.ty,
                    if leaf.is_length {
                        MemoryKind::Lengths
                    } else {
                        MemoryKind::Array
                    },
                )
            }
        };
        let memory = self.memory(ty, kind);
        self.regions.parts.insert((region, part), memory);
        self.regions.arrays.insert(memory, (region, part));
        memory
    }

    pub fn region_at_site(&mut self, length: Length) -> TypeId {
        let ty = self.type_at_site("sequence");
        if let Shape::Unknown = self.types.shape(ty) {
            let element = self.types.add(Shape::Unknown);
            let region = self
                .types
                .add(Shape::Sequence(Region::new(element, length)));
            self.types
                .unify(ty, region)
                .unwrap_or_else(|_| unreachable!("nothing is built on a new site"));
        }
        ty
    }

    /// Moves the top of a region. Elements below it are there to be initialised.
    fn raise(&mut self, region: TypeId, by: Var) -> Outcome<Var> {
        let (top, leaves) = (
            self.part_of_region(region, Part::Top),
            self.part_of_region(region, Part::Leaves),
        );
        let start = self.read_slot(&top.into());
        let end = self.arithmetic(Op::Add, start, by)?;
        self.stmts.extend([
            Stmt::Write(top.into(), end, WriteKind::Set),
            Stmt::Grow(leaves, end),
        ]);
        Ok(start)
    }

    pub fn allocate(&mut self, region: TypeId, length: Var) -> Outcome<Sequence> {
        self.regions.sightings.push((region, self.loops.clone()));
        self.regions.events.push(Event::Allocated(region));
        self.types.layout(region);
        Ok(Sequence {
            region,
            rows: Vec::new(),
            start: self.raise(region, length)?,
            length,
        })
    }

    pub fn initialise(
        &mut self,
        sequence: &Sequence,
        index: Var,
        value: &Value<'a>,
    ) -> Outcome<()> {
        self.store_in(self.types.region(sequence.region).element, value)?;
        let place = self.sequence_element(sequence, index)?;
        self.write(&place, value, WriteKind::Initialise)
    }

    /// A new sequence of `region`. `element` is called once for each index, in order.
    pub fn build(
        &mut self,
        region: TypeId,
        length: Var,
        element: &mut dyn FnMut(&mut Self, Var) -> Outcome<Value<'a>>,
    ) -> Outcome<Value<'a>> {
        if self.tables.whole(length) == Some(0) {
            self.pending.escaped_types.push(region);
        }
        if let Layout::Registers(count) = self.types.layout(region) {
            if self.tables.whole(length) != Some(count as u64) && !self.pending.has_open_length {
                return Err(decline("the length of an array is not known here"));
            }
            let mut elements = Vec::new();
            for position in 0..count {
                let index = self.index(position);
                let value = element(self, index)?;
                self.store_in(self.types.region(region).element, &value)?;
                elements.push(value);
            }
            return Ok(Value::Array(region, elements));
        }
        let sequence = self.allocate(region, length)?;
        self.regions.unfinished.push(region);
        let filled = self.repeat(length, &mut |this, index| {
            let value = element(this, index)?;
            this.initialise(&sequence, index, &value)
        });
        self.regions.unfinished.pop();
        filled.map(|()| Value::Sequence(sequence))
    }

    pub fn listed(&mut self, elements: Vec<Value<'a>>, length: Length) -> Outcome<Value<'a>> {
        let region = self.region_at_site(length);
        if elements.is_empty() {
            self.pending.escaped_types.push(region);
        }
        elements
            .iter()
            .try_for_each(|element| self.store_in(self.types.region(region).element, element))?;
        if let Layout::Registers(_) = self.types.layout(region) {
            return Ok(Value::Array(region, elements));
        }
        let count = self.index(elements.len());
        let sequence = self.allocate(region, count)?;
        for (position, element) in elements.iter().enumerate() {
            let index = self.index(position);
            self.initialise(&sequence, index, element)?;
        }
        Ok(Value::Sequence(sequence))
    }

    fn container(&mut self, place: &Place<'a>) -> Outcome<Container> {
        let ty = self.type_of_place(place);
        if matches!(self.types.shape(ty), Shape::Sequence(_))
            && let Layout::Registers(length) = self.types.layout(ty)
        {
            return Ok(Container::Registers(ty, length));
        }
        match self.read(place)? {
            Value::Sequence(sequence) => Ok(Container::Elsewhere(sequence)),
            _ => Err(decline(
                "it indexes something that is not known to be a slice, an array or a `Vec`",
            )),
        }
    }

    pub fn length(&mut self, place: &Place<'a>) -> Outcome<Var> {
        Ok(match self.container(place)? {
            Container::Registers(_, length) => self.index(length),
            Container::Elsewhere(sequence) => sequence.length,
        })
    }

    /// Sends an array to memory.
    pub fn spill(&mut self, region: TypeId) -> Stop {
        self.types
            .learn(region, |region| region.length = Length::Dynamic)
            .err()
            .unwrap_or(Stop::Retry)
    }

    /// The index is not checked.
    pub fn element(&mut self, place: &Place<'a>, index: Var) -> Outcome<Place<'a>> {
        match (self.container(place)?, self.tables.whole(index)) {
            (Container::Elsewhere(sequence), _) => self.sequence_element(&sequence, index),
            (Container::Registers(region, _), None) => Err(self.spill(region)),
            (Container::Registers(..), Some(position)) => self
                .part(place, position as usize)
                .ok_or_else(|| self.fail()),
        }
    }

    fn sequence_element(&mut self, sequence: &Sequence, index: Var) -> Outcome<Place<'a>> {
        let (index, element) = (
            self.arithmetic(Op::Add, sequence.start, index)?,
            self.types.region(sequence.region).element,
        );
        if let Layout::Input(path) = self.types.layout(sequence.region) {
            // Rows that must be copied are copied once, with all the others.
            let mut rows = self.types.regions(element).into_iter();
            if rows.any(|row| {
                self.types.region(row).is_merged && self.types.layout(row) == Layout::Memory
            }) {
                self.types
                    .learn(sequence.region, |region| region.is_merged = true)?;
            }
            let indices = [&sequence.rows[..], &[index]].concat();
            return self
                .read_input(element, path.then(Step::Index), &indices)
                .map(Place::Value);
        }
        let leaves = 0..self.types.leaves(element).len();
        let slots = leaves.map(|position| {
            Slot::at(
                self.part_of_region(sequence.region, Part::Leaf(position)),
                index,
            )
        });
        Ok(Place::Slots(element, slots.collect()))
    }

    /// The bounds are not checked.
    pub fn slice(
        &mut self,
        place: &Place<'a>,
        start: Var,
        length: Var,
        is_exclusive: bool,
    ) -> Outcome<Place<'a>> {
        let slice = match (
            self.container(place)?,
            self.tables.whole(start).zip(self.tables.whole(length)),
        ) {
            (Container::Elsewhere(whole), _) => Value::Sequence(Sequence {
                start: self.arithmetic(Op::Add, whole.start, start)?,
                length,
                ..whole
            }),
            (Container::Registers(_, whole), Some((0, length))) if length as usize == whole => {
                return Ok(place.clone());
            }
            (Container::Registers(..), Some((start, length)))
                if !is_exclusive && let Value::Array(_, all) = self.read(place)? =>
            {
                let elements = all
                    .get(start as usize..(start + length) as usize)
                    .ok_or_else(|| self.fail())?;
                // The iterations of an unrolled loop share a site, but may differ in length.
                let copy = self.at_site(length, |this| {
                    this.listed(elements.to_vec(), Length::Fixed(elements.len()))
                })?;
                let region = self.type_of(&copy);
                self.regions.frozen.push(region);
                copy
            }
            (Container::Registers(region, _), _) => return Err(self.spill(region)),
        };
        Ok(Place::Value(slice))
    }

    /// Only the latest sequence of a region has room to grow.
    pub fn push(&mut self, place: &Place<'a>, value: &Value<'a>) -> Outcome<()> {
        let Container::Elsewhere(old) = self.container(place)? else {
            return Err(decline("it pushes onto an array"));
        };
        if let Layout::Input(_) = self.types.layout(old.region) {
            return Err(decline("it changes a collection that it was given"));
        }
        let one = self.index(1);
        let (top, end) = (
            self.raise(old.region, one)?,
            self.arithmetic(Op::Add, old.start, old.length)?,
        );
        let is_latest = self.compare(Op::Equal, top, end)?;
        self.give_ups += 1;
        self.require(is_latest)?;
        self.initialise(&old, old.length, value)?;
        let length = self.arithmetic(Op::Add, old.length, one)?;
        self.set_length(place, length)
    }

    pub fn shorten(&mut self, place: &Place<'a>, length: Var) -> Outcome<()> {
        let Container::Elsewhere(old) = self.container(place)? else {
            return Err(decline("it shortens an array"));
        };
        self.types
            .learn(old.region, |region| region.shrinks = true)?;
        let top = self.part_of_region(old.region, Part::Top);
        let (old_top, old_end) = (
            self.read_slot(&top.into()),
            self.arithmetic(Op::Add, old.start, old.length)?,
        );
        let (is_latest, end) = (
            self.compare(Op::Equal, old_top, old_end)?,
            self.arithmetic(Op::Add, old.start, length)?,
        );
        let new_top = self.select(is_latest, end, old_top)?;
        self.stmts
            .push(Stmt::Write(top.into(), new_top, WriteKind::Set));
        self.set_length(place, length)
    }

    fn set_length(&mut self, place: &Place<'a>, length: Var) -> Outcome<()> {
        // The `Vec`s that a `&mut` chooses among share a region, where only one has room to grow.
        let Place::Slots(ty, slots) = place else {
            return Err(decline(
                "it resizes a `Vec` through a reference that was stored or chosen at run time",
            ));
        };
        self.note_store(*ty, slots, Store::Length);
        let own = Place::Slots(self.types.index(), slots[slots.len() - 1..].to_vec());
        self.assign(&own, &Value::Scalar(length))
    }

    /// `Clone`, or `detach` if the copy `is_detached`.
    pub fn clone_value(&mut self, value: Value<'a>, is_detached: bool) -> Outcome<Value<'a>> {
        let (region, length) = match &value {
            Value::Scalar(number) if is_detached => {
                return Ok(Value::Scalar(self.define(
                    self.var_types[number.0],
                    Op::Detach,
                    &[*number],
                )));
            }
            Value::Shared(target) if is_detached => {
                if !self.loops.is_empty() && self.holds_sequences(target) {
                    return Err(decline(
                        "it detaches a borrowed sequence in a loop, which would copy it in every turn",
                    ));
                }
                return Ok(self.clone_value((**target).clone(), true)?.shared());
            }
            Value::Exclusive(_) | Value::Closure(..) if is_detached => {
                return Err(decline("it detaches a `&mut` or a closure"));
            }
            _ if value.is_cursor() => {
                return Err(decline(crate::evaluate::model::captures::SHARED_POSITION));
            }
            Value::Closure(..) => {
                self.freeze(&value)?;
                return Ok(value);
            }
            Value::Sequence(sequence) => (sequence.region, sequence.length),
            Value::Array(region, elements) => (*region, self.index(elements.len())),
            _ => {
                if let Value::Record(name, _) | Value::Enum { name, .. } = &value {
                    self.refuse_destructor(name)?;
                }
                return self
                    .map_parts_apart(value, |this, part| this.clone_value(part, is_detached));
            }
        };
        let fixed = if let Value::Array(_, elements) = &value {
            Length::Fixed(elements.len())
        } else {
            Length::Dynamic
        };
        let (
            &Region {
                has_arrays,
                count,
                is_declared,
                ..
            },
            original,
        ) = (self.types.region(region), Place::Value(value));
        // The iterations of an unrolled loop share a site, but may differ in length.
        self.at_site(("clone", fixed), |this| {
            let copy = this.region_at_site(fixed);
            this.types.learn(copy, |copy| {
                copy.has_arrays |= has_arrays;
                copy.is_declared |= is_declared;
                if fixed == Length::Dynamic && !copy.is_merged {
                    copy.count = count;
                }
            })?;
            this.build(copy, length, &mut |this, index| {
                let element = this.element(&original, index)?;
                let element = this.read(&element)?;
                this.clone_value(element, is_detached)
            })
        })
    }
}
