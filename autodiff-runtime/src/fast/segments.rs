//! When a long loop keeps its state at the start of each run of turns, in place of their records.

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
/// With fewer, a segment's tapes are not so much nearer the processor as to pay for running it again.
const FEWEST_SEGMENTS: usize = 16;

/// Whether the rest of a loop should run in segments. Takes the sizes in bytes, after `turns` of at least `count`.
#[inline(always)]
pub fn needs_segments(tapes: usize, state: usize, turns: usize, count: usize) -> bool {
    let gains_the_cache = || {
        let worth_it = WHOLE.max(FEWEST_SEGMENTS.saturating_mul(STATES * state));
        tapes > LONG_TURN.saturating_mul(turns)
            && tapes.saturating_mul(count) > worth_it.saturating_mul(turns)
    };
    fills_segment(tapes, state) && (tapes > POOLED || gains_the_cache())
}

#[inline(always)]
pub fn fills_segment(records: usize, state: usize) -> bool {
    records > SEGMENT.max(STATES * state)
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

    /// The bytes on the tapes when the first segment begins.
    fn first_segment(turn: usize, state: usize, count: usize) -> Option<usize> {
        let is_full = |&turns: &usize| needs_segments(turns * turn, state, turns, count);
        (0..count).find(is_full).map(|turns| turns * turn)
    }

    #[test]
    fn turns_run_again_only_to_gain_the_cache_or_to_stay_in_the_pool() {
        assert_eq!(first_segment(1 << 13, 1 << 13, 1000), None);
        assert!(first_segment(1 << 13, 1 << 13, 10_000).unwrap() < 2 * SEGMENT);
        // Short turns, then a state that makes for few segments.
        for (turn, state) in [(1 << 10, 1 << 10), (1 << 22, 1 << 22)] {
            let count = POOLED / turn;
            assert_eq!(first_segment(turn, state, count), None);
            assert_eq!(first_segment(turn, state, 2 * count), Some(POOLED + turn));
        }
    }
}
