//! Frees the sequences that a loop replaces.
//!
//! A region never takes back what it has handed out, so `state = step(&state)` would keep every state.
//! Such a loop now and then copies what its variables still hold to where its allocations began.

use std::collections::{BTreeMap, BTreeSet};

use crate::evaluate::model::regions::{Event, Part, Store};
use crate::evaluate::model::types::{Layout, Shape, TypeId};
use crate::evaluate::model::value::{Place, Value};
use crate::evaluate::{Evaluator, Outcome};
use crate::ir::{Block, Label, Memory, Op, Slot, Stmt, Tables, Var, WriteKind, written_in};

/// A loop allocates this many elements, and this many times what it holds, between two copies.
const SLACK: usize = 1 << 13;
const GARBAGE_RATIO: usize = 6;

/// Where the start and the length of a sequence are kept.
struct Handle {
    region: TypeId,
    slots: Vec<Slot>,
    is_borrowed: bool,
}

/// The variables that alone hold what a loop has allocated in some regions.
struct Roots {
    handles: Vec<Handle>,
    regions: BTreeSet<TypeId>,
}

impl<'a> Evaluator<'a> {
    pub fn note_store(&mut self, ty: TypeId, slots: &[Slot], store: Store) {
        if !self.types.regions(ty).is_empty() {
            self.regions
                .events
                .push(Event::Stored(ty, slots.to_vec(), store));
        }
    }

    /// `body` began at the event `first_event`, and its own memory is from `first_own` on.
    pub fn recycle(
        &mut self,
        body: &mut Block,
        first_event: usize,
        first_own: Memory,
    ) -> Outcome<()> {
        let Some(Roots { handles, regions }) = self.roots(body, first_event, first_own) else {
            return Ok(());
        };
        let mut tops = Vec::new();
        for region in regions {
            self.types.recycle(region)?;
            if self.types.layout(region) == Layout::Memory {
                tops.push(Slot::from(self.part_of_region(region, Part::Top)));
            }
        }
        let (bases, base) = self.read_tops(&tops)?;
        let limit = self.next_limit(base, base)?;
        let limit = self.variable(Some(limit))?;

        let mut compact = |this: &mut Self| {
            let places = handles
                .iter()
                .map(|own| Place::Slots(own.region, own.slots.clone()));
            let held = places.clone().map(|place| this.read(&place));
            let held = Value::tuple(held.collect::<Outcome<_>>()?);
            let aside = this.at_site("aside", |this| this.clone_value(held, false))?;
            for (top, &base) in tops.iter().zip(&bases) {
                this.stmts
                    .push(Stmt::Write(top.clone(), base, WriteKind::Set));
            }
            let Value::Record(_, copies) = this.clone_value(aside, false)? else {
                unreachable!("a copy of a tuple is a tuple")
            };
            for (place, copy) in places.zip(copies) {
                this.write(&place, &copy, WriteKind::Set)?;
            }
            let (_, used) = this.read_tops(&tops)?;
            let next = this.next_limit(base, used)?;
            this.write(&limit, &next, WriteKind::Set)
                .map(|()| Value::unit())
        };
        let (check, _) = self.nested(|this| {
            let (limit, (_, used)) = (this.read(&limit)?.scalar()?, this.read_tops(&tops)?);
            let is_full = this.compare(Op::Less, limit, used)?;
            this.branch(is_full, &mut compact, &mut |_| Ok(Value::unit()))
        })?;
        body.extend(check);
        Ok(())
    }

    /// Each, and their sum.
    fn read_tops(&mut self, tops: &[Slot]) -> Outcome<(Vec<Var>, Var)> {
        let (each, zero): (Vec<_>, _) = (
            tops.iter().map(|top| self.read_slot(top)).collect(),
            self.index(0),
        );
        let sum = each
            .iter()
            .try_fold(zero, |sum, &top| self.arithmetic(Op::Add, sum, top))?;
        Ok((each, sum))
    }

    fn next_limit(&mut self, base: Var, used: Var) -> Outcome<Value<'a>> {
        let (ratio, slack) = (self.index(GARBAGE_RATIO), self.index(SLACK));
        let held = self.arithmetic(Op::Subtract, used, base)?;
        let garbage = self.arithmetic(Op::Multiply, held, ratio)?;
        let room = self.arithmetic(Op::Add, garbage, slack)?;
        self.arithmetic(Op::Add, used, room).map(Value::Scalar)
    }

    /// `None` if the loop replaces nothing that it allocates, or if something else may hold that too.
    fn roots(&mut self, body: &[Stmt], first_event: usize, first_own: Memory) -> Option<Roots> {
        if self.regions.events.len() == first_event {
            return None;
        }
        // A variable that is assigned only on the way out may be lent in the turns before.
        let mut carried = Carried {
            tables: &self.tables,
            written: BTreeSet::new(),
            labels: BTreeMap::new(),
        };
        carried.block(body, true);
        let carried = carried.written;
        let (mut allocated, mut replaced) = (BTreeSet::new(), BTreeSet::new());
        // Each region that is held by something which cannot be updated, unless that is moved itself.
        let mut pinned: Vec<(TypeId, Option<TypeId>)> = Vec::new();
        let unfinished = self
            .regions
            .unfinished
            .iter()
            .flat_map(|&region| self.types.regions(region).into_iter().skip(1));
        pinned.extend(unfinished.map(|region| (region, None)));
        let mut variables = BTreeMap::new();
        let events = self.regions.events.split_off(first_event);
        for event in &events {
            let (ty, slots, store) = match event {
                Event::Allocated(region) => {
                    allocated.insert(self.types.root(*region));
                    continue;
                }
                Event::Stored(ty, slots, store) => (*ty, slots, *store),
            };
            for handle in self.handles(&Place::Slots(ty, slots.clone()), false) {
                let (memory, regions) = (handle.slots[0].memory, self.types.regions(handle.region));
                let container = self
                    .regions
                    .arrays
                    .get(&memory)
                    .map(|&(own, _)| self.types.root(own));
                if container.is_none() && (memory >= first_own || !carried.contains(&memory)) {
                    continue;
                }
                if container.is_some() || handle.is_borrowed {
                    let mover =
                        container.filter(|_| store == Store::Initial && !handle.is_borrowed);
                    pinned.extend(regions.into_iter().map(|region| (region, mover)));
                } else {
                    replaced.extend((store == Store::Replacement).then_some(regions[0]));
                    variables.insert(memory, handle);
                }
            }
        }
        self.regions.events.extend(events);

        let (mut handles, mut regions) = (Vec::new(), &replaced & &allocated);
        while let Some((_, handle)) = variables
            .extract_if(.., |_, handle| {
                let reached = self.types.regions(handle.region);
                reached.iter().any(|region| regions.contains(region))
            })
            .next()
        {
            regions.extend(self.types.regions(handle.region));
            handles.push(handle);
        }
        let is_pinned = pinned.into_iter().any(|(region, mover)| {
            regions.contains(&region) && mover.is_none_or(|mover| !regions.contains(&mover))
        });
        (!handles.is_empty() && !is_pinned).then_some(Roots { handles, regions })
    }

    fn handles(&mut self, place: &Place<'a>, is_borrowed: bool) -> Vec<Handle> {
        let Place::Slots(ty, slots) = place else {
            return Vec::new();
        };
        let parts = match self.types.shape(*ty).clone() {
            Shape::Reference { target, .. } => {
                return self.handles(&Place::Slots(target, slots.clone()), true);
            }
            Shape::Record(_, parts) | Shape::Enum(_, parts) => parts.len(),
            Shape::Sequence(_) => match self.types.layout(*ty) {
                Layout::Registers(length) => length,
                Layout::Input(_) => 0,
                Layout::Memory | Layout::Open => {
                    return vec![Handle {
                        region: *ty,
                        slots: slots.clone(),
                        is_borrowed,
                    }];
                }
            },
            _ => 0,
        };
        let parts: Vec<_> = (0..parts).filter_map(|at| self.part(place, at)).collect();
        let handles = parts
            .iter()
            .flat_map(|part| self.handles(part, is_borrowed));
        handles.collect()
    }
}

/// Finds the memory that a loop's body may write and then come to its end.
struct Carried<'t> {
    tables: &'t Tables,
    written: BTreeSet<Memory>,
    /// Whether the end can be reached from each label inside the body.
    labels: BTreeMap<Label, bool>,
}

impl Carried<'_> {
    /// Whether the end can be reached from before `block`, given whether it can from after it.
    fn block(&mut self, block: &[Stmt], goes_on: bool) -> bool {
        block.iter().rfold(goes_on, |goes_on, stmt| match stmt {
            Stmt::Leave(label) => self.labels.get(label) == Some(&true),
            Stmt::Require(condition) => goes_on && self.tables.whole(*condition) != Some(0),
            Stmt::If(_, then, otherwise) => {
                self.block(then, goes_on) | self.block(otherwise, goes_on)
            }
            Stmt::Labelled(label, inner) => {
                self.labels.insert(*label, goes_on);
                self.block(inner, goes_on)
            }
            Stmt::Loop(repeat) if goes_on => self.block(&repeat.body, true) | goes_on,
            // A later turn may jump out.
            Stmt::Loop(repeat) => self.block(&repeat.body, false) && self.block(&repeat.body, true),
            other => {
                if goes_on {
                    self.written.extend(written_in(std::slice::from_ref(other)));
                }
                goes_on
            }
        })
    }
}
