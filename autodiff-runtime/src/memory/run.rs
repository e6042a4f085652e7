//! Consecutive elements behind one comparison, whose limit a loop can keep in a register. std needs two.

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
