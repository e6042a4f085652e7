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

/// Slices that are read side by side, behind one comparison for them all.
pub(crate) struct Abreast<'s, T, const N: usize> {
    slices: [&'s [T]; N],
    shortest: usize,
}

impl<'s, T: Copy + num_traits::Zero, const N: usize> Abreast<'s, T, N> {
    #[inline(always)]
    pub(crate) fn new(slices: [&'s [T]; N]) -> Self {
        let shortest = slices.iter().map(|slice| slice.len()).min().unwrap_or(0);
        Self { slices, shortest }
    }

    #[inline(always)]
    pub(crate) fn shortest(&self) -> usize {
        self.shortest
    }

    #[inline(always)]
    pub(crate) fn at(&self, index: usize) -> [T; N] {
        assert!(index < self.shortest, "the index was checked");
        let (mut items, mut lane) = ([T::zero(); N], 0);
        while lane < N {
            // SAFETY: the index lies inside the shortest slice.
            items[lane] = unsafe { *self.slices[lane].get_unchecked(index) };
            lane += 1;
        }
        items
    }
}
