//! Reading what the forward sweep recorded.

use core::ops::Range;

#[inline(always)]
pub fn run(start: usize, len: usize) -> Range<usize> {
    start..start + len
}

/// Takes the records from `start` on off the end of a view of a tape.
#[inline(always)]
pub fn since<'a, T>(tape: &mut &'a [T], start: usize) -> &'a [T] {
    let records;
    (*tape, records) = tape.split_at(start);
    records
}

#[inline(always)]
pub fn last<'a, T>(tape: &mut &'a [T], count: usize) -> &'a [T] {
    since(tape, tape.len() - count)
}

#[inline(always)]
pub fn last_first<T>(records: &[T]) -> impl Iterator<Item = (usize, &T)> {
    records.iter().enumerate().rev()
}

#[inline(always)]
pub fn backwards<T>(records: &[T]) -> core::iter::Rev<core::slice::Iter<'_, T>> {
    records.iter().rev()
}

/// What the forward sweep stored in a slot, on the path that is now being retraced.
#[inline(always)]
pub fn saved<T>(slot: &Option<T>) -> &T {
    slot.as_ref().expect("the forward sweep took this path")
}
