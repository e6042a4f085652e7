//! A stack that grows by whole blocks, so that its records need not move.

use crate::memory::{Buffer, rarely};
use core::mem::{forget, replace, take};

/// A short call would otherwise spend much of its time on growing its tapes.
const FIRST_BLOCK: usize = 1 << 11;
const USUAL_BLOCK: usize = 1 << 18;
/// Up to this many bytes, records do move. A loop that empties its tape in each turn then finds room in the next.
const MOVED: usize = 1 << 15;

pub struct Tape<T> {
    latest: Buffer<T>,
    earlier: Buffer<Buffer<T>>,
    /// How many records have ever been put in `earlier`.
    shelved: usize,
}

impl<T> Default for Tape<T> {
    #[inline(always)]
    fn default() -> Self {
        Self {
            latest: Buffer::new(),
            earlier: Buffer::new(),
            shelved: 0,
        }
    }
}

// The rare work takes the tape by value, so that its address does not escape and its fields can stay in registers.
impl<T: Copy> Tape<T> {
    /// Makes room for `count` records side by side.
    #[inline(always)]
    pub fn reserve(&mut self, count: usize) {
        if self.latest.room() < count {
            self.replace_rarely(move |full| full.with_room(count));
        }
    }

    /// Runs a loop whose turns give a record each, or give up. Room for them was reserved.
    #[inline(always)]
    pub fn record(&mut self, count: usize, turn: impl FnMut(usize) -> Option<T>) -> Option<()> {
        self.latest.try_fill(count, turn)
    }

    #[inline(always)]
    pub fn push(&mut self, record: T) {
        self.reserve(1);
        self.latest.push_reserved(record);
    }

    #[inline(always)]
    pub fn pop(&mut self) -> T {
        self.pop_many(1)[0]
    }

    /// The last `count` records, oldest first.
    #[inline(always)]
    pub fn pop_many(&mut self, count: usize) -> &[T] {
        if self.latest.len() < count {
            self.replace_rarely(move |short| short.with_latest(count));
        }
        self.latest.pop_many(count)
    }

    /// The size of its records, so long as none has been popped.
    #[inline(always)]
    pub fn bytes(&self) -> usize {
        (self.shelved + self.latest.len()) * size_of::<T>()
    }

    #[inline(always)]
    fn replace_rarely(&mut self, change: impl FnOnce(Self) -> Self) {
        let old = take(self);
        forget(replace(self, rarely(move || change(old))));
    }

    fn with_room(mut self, count: usize) -> Self {
        let held = self.latest.len();
        if self.earlier.is_empty() && held.saturating_add(count) <= MOVED / size_of::<T>() {
            self.latest
                .reserve(count.max(3 * held).max(FIRST_BLOCK / size_of::<T>()));
            return self;
        }
        let (usual, mut block) = ((4 * held).min(USUAL_BLOCK / size_of::<T>()), Buffer::new());
        // What is left at the end of a block is wasted, unless the block holds many such runs.
        block.reserve(
            usual.max(
                count
                    * (4 * USUAL_BLOCK / size_of::<T>() / count)
                        .clamp(1, 1 + 4 * self.earlier.len())
                        .min(16),
            ),
        );
        let full = replace(&mut self.latest, block);
        if !full.is_empty() {
            self.shelved = self.shelved.wrapping_add(full.len());
            self.earlier.push(full);
        }
        self
    }

    /// A loop that may stop early pushes its records one by one, so they can span blocks.
    fn with_latest(mut self, count: usize) -> Self {
        let mut later = Buffer::new();
        while self.latest.len()
            + later
                .iter()
                .map(|block: &Buffer<T>| block.len())
                .sum::<usize>()
            < count
        {
            later.push(replace(
                &mut self.latest,
                self.earlier
                    .pop()
                    .expect("the forward sweep took this path"),
            ));
        }
        later
            .iter()
            .rev()
            .for_each(|block| self.latest.extend_from_slice(block));
        self
    }
}

#[cfg(test)]
mod tests {
    use super::Tape;

    #[test]
    fn records_come_back_whether_they_moved_or_not() {
        let mut tape = Tape::default();
        for count in [3, 100, 100_000, 7] {
            (0..count).for_each(|record| tape.push(record));
            assert_eq!(tape.earlier.is_empty(), count <= 100);
            assert!((0..count).rev().all(|record: u32| tape.pop() == record));
        }
    }
}
