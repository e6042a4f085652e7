//! Consecutive elements behind one comparison, whose limit a loop can keep in a register. std needs two.

use core::cell::Cell;

#[inline(always)]
pub(crate) fn run<T, const N: usize>(elements: &[T], start: usize) -> Option<&[T; N]> {
    // SAFETY: the `N` elements from `start` lie inside the slice.
    fits::<N>(start, elements.len()).then(|| unsafe { &*elements.as_ptr().add(start).cast() })
}

#[inline(always)]
pub(crate) fn run_mut<T, const N: usize>(elements: &mut [T], start: usize) -> Option<&mut [T; N]> {
    // SAFETY: as above, and the slice is borrowed exclusively.
    fits::<N>(start, elements.len())
        .then(|| unsafe { &mut *elements.as_mut_ptr().add(start).cast() })
}

#[inline(always)]
fn fits<const N: usize>(start: usize, length: usize) -> bool {
    start < length.saturating_sub(const { N - 1 })
}

/// Views cells as runs of `N`.
#[inline(always)]
pub(crate) fn as_runs<T, const N: usize>(cells: &[Cell<T>]) -> &[Cell<[T; N]>] {
    // SAFETY: a cell has the layout of what it holds, and both views allow any write at any time.
    unsafe { core::slice::from_raw_parts(cells.as_ptr().cast(), cells.len() / N) }
}
