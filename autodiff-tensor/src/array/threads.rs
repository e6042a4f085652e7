//! Sharing a pass among the threads of rayon's current pool. How it is shared depends only on the
//! sizes and on the number of threads, so results repeat bit for bit.

/// A thread's share of an element-wise pass must outlast the time that it takes to wake it.
const FEWEST_ELEMENTS: usize = 1 << 17;
const FEWEST_MULTIPLICATIONS: usize = 1 << 22;

#[inline]
pub fn for_elements(elements: usize) -> usize {
    at_most(elements / FEWEST_ELEMENTS)
}

#[inline]
pub fn for_products(multiplications: usize) -> usize {
    at_most(multiplications / FEWEST_MULTIPLICATIONS)
}

/// Small work does not so much as start the global pool.
#[inline]
fn at_most(shares: usize) -> usize {
    match shares {
        #[cfg(feature = "rayon")]
        2.. => shares.min(rayon::current_num_threads()),
        _ => 1,
    }
}

/// Gives each thread a run of whole `unit`s of `items`, with the number of its first unit.
pub fn split<T: Send>(
    items: &mut [T],
    unit: usize,
    threads: usize,
    work: &(dyn Fn(usize, &mut [T]) + Sync),
) {
    if items.is_empty() {
        return;
    }
    let share = (items.len() / unit).div_ceil(threads);
    let work = |(index, run)| work(index * share, run);
    #[cfg(feature = "rayon")]
    if threads > 1 {
        use rayon::prelude::*;
        return items
            .par_chunks_mut(share * unit)
            .enumerate()
            .for_each(work);
    }
    items.chunks_mut(share * unit).enumerate().for_each(work);
}
