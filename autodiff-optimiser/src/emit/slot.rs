//! The code of reads and writes.

use super::operation::each_lane;
use super::way::{Missing, Way, root};
use super::{Emitter, name, zero};
use crate::ir::{Memory, MemoryKind, Slot, Step, Type, Var, WriteKind};

impl Emitter<'_> {
    /// The outermost sequence on the way to an input's numbers, and the steps from there on.
    fn outermost(&self, memory: Memory) -> Option<(String, &[Step])> {
        let info = &self.tables[memory];
        let path = info.path()?;
        let listing = path.outer_listing().filter(|&own| own < path.steps.len());
        let (outer, rest) = path
            .steps
            .split_at(listing.unwrap_or(path.leading_fields()));
        let mut way = Way::new(&info.kind, Vec::new(), Missing::Impossible);
        let mut place = way.follow(root(path, &info.kind), outer);
        if listing.is_some() {
            place = format!("::core::iter::Iterator::collect::<__rt::Vec<_>>({place})");
        }
        Some((place, rest))
    }

    /// The slice that a variable holds from the start, so that no loop loads its address and length again.
    pub(super) fn slice_of(&self, memory: Memory) -> Option<String> {
        let (sequence, steps) = self.outermost(memory)?;
        match (&self.tables[memory].kind, steps) {
            // The fields of one element would be borrowed twice.
            (MemoryKind::Gradient(_), [Step::Index]) => Some(format!("&mut {sequence}[..]")),
            (MemoryKind::Input(_) | MemoryKind::Direction(_), [Step::Index, ..]) => {
                Some(format!("&{sequence}[..]"))
            }
            _ => None,
        }
    }

    /// The place that `indices` lead to in one lane. With one index too few, it is the sequence.
    fn place(&self, memory: Memory, indices: &[Var], lane: usize, missing: Missing) -> String {
        let (root, steps) = match self.outermost(memory) {
            Some((_, steps)) if self.slice_of(memory).is_some() => (name(memory), steps),
            Some(outermost) => outermost,
            None => (name(memory), &[Step::Index][..]),
        };
        let indices = indices.iter().map(|&index| self.lane(index, lane));
        Way::new(&self.tables[memory].kind, indices.collect(), missing).follow(root, steps)
    }

    pub(super) fn sequence(&self, memory: Memory, rows: &[Var]) -> String {
        self.place(memory, rows, 0, Missing::Impossible)
    }

    /// The slice that one lane's element lies in, or an empty one.
    pub(super) fn row(&self, memory: Memory, rows: &[Var], lane: usize) -> String {
        let sequence = self.place(memory, rows, lane, Missing::Reads("&[][..]"));
        format!("'missing: {{ &{sequence}[..] }}")
    }

    fn may_be_missing(&self, slot: &Slot) -> bool {
        slot.lenient
            || self.tables[slot.memory]
                .path()
                .is_some_and(|path| path.is_conditional())
    }

    /// `finish` turns the place into the value.
    fn reading(
        &self,
        slot: &Slot,
        ty: Type,
        lane: usize,
        finish: impl Fn(String) -> String,
    ) -> String {
        let fallback = zero(ty);
        if !self.may_be_missing(slot) {
            return finish(self.place(slot.memory, &slot.indices, lane, Missing::Impossible));
        }
        format!(
            "'missing: {{ {} }}",
            finish(self.place(slot.memory, &slot.indices, lane, Missing::Reads(&fallback)))
        )
    }

    fn writing(&self, slot: &Slot, lane: usize, finish: impl Fn(String) -> String) -> String {
        if self.may_be_missing(slot) {
            format!(
                "'missing: {{ {} }}",
                finish(self.place(slot.memory, &slot.indices, lane, Missing::IsNotWritten))
            )
        } else {
            finish(self.place(slot.memory, &slot.indices, lane, Missing::Impossible))
        }
    }

    pub(super) fn length(&self, input: Memory, rows: &[Var], lane: usize) -> String {
        let slot = Slot {
            memory: input,
            indices: rows.to_vec(),
            lenient: true,
        };
        let last = self.tables[input].path().and_then(|path| path.steps.last());
        self.reading(&slot, Type::INDEX, lane, |sequence| match last {
            Some(Step::Listed(_)) => format!("::core::iter::Iterator::size_hint(&{sequence}).0"),
            _ => format!("{sequence}[..].len()"),
        })
    }

    fn is_scattered(&self, slot: &Slot) -> bool {
        slot.indices
            .iter()
            .any(|&index| self.tables[index].ty.is_wide())
    }

    /// The sequence that a run of elements lies in, and the index of the first.
    fn run(&self, slot: &Slot, ty: Type) -> Option<(Slot, String)> {
        let (start, rows) = slot
            .indices
            .split_last()
            .filter(|_| ty.is_wide() && !self.tables[slot.memory].ty.is_wide())?;
        Some((
            Slot {
                indices: rows.to_vec(),
                ..slot.clone()
            },
            self.var(*start),
        ))
    }

    /// The part of an element that belongs to one lane.
    fn own_lane(&self, slot: &Slot, element: String, lane: usize) -> String {
        if self.tables[slot.memory].ty.is_wide() {
            format!("{element}[{lane}]")
        } else {
            element
        }
    }

    /// An input's number may lie behind references.
    fn copied(&self, slot: &Slot, element: String) -> String {
        let info = &self.tables[slot.memory];
        if info.path().is_some() {
            format!("{}::clone(&{element})", info.ty.scalar.name())
        } else {
            element
        }
    }

    pub(super) fn read(&self, ty: Type, slot: &Slot) -> String {
        if let Some(window) = self.window(slot, ty) {
            return if window.is_cell {
                format!("{}.get()", window.item)
            } else {
                window.item.clone()
            };
        }
        if self.is_scattered(slot) {
            return each_lane(ty.lanes, |lane| {
                self.reading(slot, ty.with_lanes(1), lane, |element| {
                    self.copied(slot, self.own_lane(slot, element, lane))
                })
            });
        }
        let load = if slot.lenient { "load_present" } else { "load" };
        match self.run(slot, ty) {
            Some((sequence, start)) => self.reading(&sequence, ty, 0, |sequence| {
                format!("__f::{load}(&{sequence}[..], {start})")
            }),
            None => self.reading(slot, ty, 0, |element| self.copied(slot, element)),
        }
    }

    pub(super) fn write(&self, slot: &Slot, value: Var, kind: WriteKind) -> String {
        let ty = self.tables[value].ty;
        if self.is_scattered(slot) {
            let in_lane = |lane| {
                let new = if kind == WriteKind::Add {
                    sum(ty.with_lanes(1), "*__place", &self.lane(value, lane))
                } else {
                    self.lane(value, lane)
                };
                self.writing(slot, lane, |element| {
                    format!(
                        "{{ let __place = &mut {}; *__place = {new}; }}",
                        self.own_lane(slot, element, lane)
                    )
                })
            };
            return (0..ty.lanes).map(in_lane).collect();
        }
        if kind == WriteKind::Add {
            self.addition(slot, ty, &self.var(value))
        } else {
            self.store(slot, ty, &self.var(value))
        }
    }

    pub(super) fn addition(&self, slot: &Slot, ty: Type, term: &str) -> String {
        let (old, new) = (self.read(ty, slot), sum(ty, "__old", term));
        format!(
            "{{ let __old: {} = {old}; let __new = {new}; {} }}",
            super::type_name(ty),
            self.store(slot, ty, "__new")
        )
    }

    fn store(&self, slot: &Slot, ty: Type, value: &str) -> String {
        if let Some(window) = self.window(slot, ty) {
            return format!("{}.set({value});", window.item);
        }
        let store = if slot.lenient {
            "store_present"
        } else {
            "store"
        };
        match self.run(slot, ty) {
            Some((sequence, start)) => self.writing(&sequence, 0, |sequence| {
                format!("__f::{store}(&mut {sequence}[..], {start}, {value});")
            }),
            None => self.writing(slot, 0, |element| format!("{element} = {value};")),
        }
    }
}

fn sum(ty: Type, left: &str, right: &str) -> String {
    match (ty.is_float(), ty.is_wide()) {
        (true, true) => format!("__f::add(__isa, {left}, {right})"),
        (true, false) => format!("{left} + {right}"),
        (false, true) => each_lane(ty.lanes, |lane| {
            format!("{left}[{lane}].wrapping_add({right}[{lane}])")
        }),
        (false, false) => format!("({left}).wrapping_add({right})"),
    }
}
