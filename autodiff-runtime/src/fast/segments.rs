//! What a long loop keeps in place of its tapes: its state at the start of each run of turns.

use crate::memory::Buffer;

/// Tapes of up to this many bytes stay in the last cache, and are quick enough as they are.
const WHOLE: usize = 16 << 20;
/// Up to this many, they stay in the pool. Each later call would have to fault on fresh pages for the rest.
const POOLED: usize = 128 << 20;
/// A turn that stores fewer bytes has loops so short that main memory keeps up with it.
const LONG_TURN: usize = 4 << 10;
/// A segment's tapes should stay in the second cache.
const SEGMENT: usize = 1 << 18;
/// They are at least this many times the size of the state, or copying that would cost too much.
const STATES: usize = 8;

pub struct Segments<Tapes, State> {
    first: Option<Tapes>,
    /// With the turn at which each begins.
    later: Buffer<(usize, State)>,
    is_unwinding: bool,
}

/// Where a segment's records are.
pub enum Records<Tapes, State> {
    AtHand,
    Aside(Tapes),
    /// Its turns have to run again, from this state.
    Dropped(State),
}

impl<Tapes, State> Default for Segments<Tapes, State> {
    #[inline(always)]
    fn default() -> Self {
        Self {
            first: None,
            later: Buffer::new(),
            is_unwinding: false,
        }
    }
}

impl<Tapes, State> Segments<Tapes, State> {
    /// Takes the sizes in bytes, after `turns` of at least `count`.
    #[inline(always)]
    pub fn is_full(&self, tapes: usize, state: usize, turns: usize, count: usize) -> bool {
        let segment = SEGMENT.max(STATES * state);
        let gains_the_cache = || {
            segment <= WHOLE
                && tapes > LONG_TURN.saturating_mul(turns)
                && tapes.saturating_mul(count) > WHOLE.saturating_mul(turns)
        };
        tapes > segment && (!self.later.is_empty() || tapes > POOLED || gains_the_cache())
    }

    /// `tapes` are those of the segment that ends before `turn`.
    #[cold]
    pub fn begin(&mut self, turn: usize, tapes: Tapes, state: State) {
        self.first.get_or_insert(tapes);
        self.later.push((turn, state));
    }

    /// The last segment that is left: its first turn, and its records.
    #[inline]
    pub fn pop(&mut self) -> (usize, Records<Tapes, State>) {
        let is_dropped = core::mem::replace(&mut self.is_unwinding, true);
        match self.later.pop() {
            Some((turn, state)) if is_dropped => (turn, Records::Dropped(state)),
            Some((turn, _)) => (turn, Records::AtHand),
            None => (0, self.first.take().map_or(Records::AtHand, Records::Aside)),
        }
    }
}

#[inline(always)]
pub fn bytes<T>(array: &Buffer<T>) -> usize {
    size_of_val::<[T]>(array)
}

/// Of a cell or an array. A trait of the user's cannot hide this, as it could `clone`.
#[inline(always)]
pub fn copy<T: Clone>(memory: &T) -> T {
    memory.clone()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The bytes on the tapes when the first segment ends.
    fn first_segment(turn: usize, state: usize, count: usize) -> Option<usize> {
        let segments = Segments::<(), ()>::default();
        let is_full = |&turns: &usize| segments.is_full(turns * turn, state, turns, count);
        (0..count).find(is_full).map(|turns| turns * turn)
    }

    #[test]
    fn turns_run_again_only_to_gain_the_cache_or_to_stay_in_the_pool() {
        assert_eq!(first_segment(1 << 13, 1 << 13, 1000), None);
        assert!(first_segment(1 << 13, 1 << 13, 10_000).unwrap() < 2 * SEGMENT);
        // Short turns, then a state whose segments would not fit the cache.
        for (turn, state) in [(1 << 10, 1 << 10), (1 << 22, 1 << 22)] {
            let count = POOLED / turn;
            assert_eq!(first_segment(turn, state, count), None);
            assert_eq!(first_segment(turn, state, 2 * count), Some(POOLED + turn));
        }
    }
}
