//! The iterations of a sum, spread over rayon's threads.

use super::{Isa, dispatch};
use alloc::vec::Vec;
use core::ops::Range;
use rayon::prelude::*;

/// Gives each thread a fixed share of `0..count`, so that the sums repeat bit for bit.
pub fn in_parallel<R: Send>(
    count: usize,
    part: impl Fn(Isa, Range<usize>) -> Option<R> + Copy + Sync,
) -> Option<Vec<R>> {
    let parts = rayon::current_num_threads().min(count);
    let start = move |index: usize| index * (count / parts) + index.min(count % parts);
    let run = |index: usize| {
        let turns = start(index)..start(index + 1);
        dispatch(
            #[inline(always)]
            move |isa| part(isa, turns),
        )
    };
    (0..parts)
        .into_par_iter()
        .with_max_len(1)
        .map(run)
        .collect()
}

/// Other threads allocated them, so this one's pool must not keep their memory.
pub fn release_parts<R>(parts: Vec<R>) {
    crate::memory::without_recycling(|| drop(parts));
}
