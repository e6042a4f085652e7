//! Arrays and tapes.

use crate::Buffer;

#[inline(always)]
pub fn grow<T: Copy>(array: &mut Buffer<T>, length: usize, zero: T) {
    if array.len() < length {
        array.extend_with(length - array.len(), |_| zero);
    }
}

#[inline(always)]
pub fn pop<T>(tape: &mut Buffer<T>) -> T {
    tape.pop().expect("the forward sweep took this path")
}

#[inline(always)]
pub fn load<T: Copy, const N: usize>(elements: &[T], start: usize) -> [T; N] {
    *crate::memory::run(elements, start).expect("the index was checked")
}

#[inline(always)]
pub fn store<T: Copy, const N: usize>(elements: &mut [T], start: usize, lanes: [T; N]) {
    *crate::memory::run_mut(elements, start).expect("the index was checked") = lanes;
}

/// Has zeros for the elements that are missing at either end.
#[inline(always)]
pub fn load_present<T: Copy + Default, const N: usize>(elements: &[T], start: usize) -> [T; N] {
    match crate::memory::run(elements, start) {
        Some(lanes) => *lanes,
        None => crate::memory::rarely(move || {
            core::array::from_fn(|lane| {
                elements
                    .get(start.wrapping_add(lane))
                    .copied()
                    .unwrap_or_default()
            })
        }),
    }
}

#[inline(always)]
pub fn store_present<T: Copy, const N: usize>(elements: &mut [T], start: usize, lanes: [T; N]) {
    match crate::memory::run_mut(elements, start) {
        Some(run) => *run = lanes,
        None => crate::memory::rarely(move || {
            for (lane, value) in lanes.into_iter().enumerate() {
                elements
                    .get_mut(start.wrapping_add(lane))
                    .into_iter()
                    .for_each(|element| *element = value);
            }
        }),
    }
}
