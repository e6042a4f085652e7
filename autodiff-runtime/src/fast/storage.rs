//! Arrays.

use crate::memory::Buffer;
use alloc::vec::Vec;
use core::cell::Cell;

#[inline(always)]
pub fn grow<T: Copy>(array: &mut Buffer<T>, length: usize, zero: T) {
    if array.len() < length {
        array.extend_with(length - array.len(), |_| zero);
    }
}

#[inline]
pub fn filled<T: Copy>(length: usize, zero: T) -> Buffer<T> {
    let mut array = Buffer::new();
    grow(&mut array, length, zero);
    array
}

/// What a sequence of floats can be returned as.
pub trait FromFloats<F> {
    fn from_floats(floats: &[F]) -> Self;
}

impl<F: Copy> FromFloats<F> for Vec<F> {
    #[inline]
    fn from_floats(floats: &[F]) -> Self {
        floats.to_vec()
    }
}

impl<F: Copy, const N: usize> FromFloats<F> for [F; N] {
    #[inline]
    fn from_floats(floats: &[F]) -> Self {
        floats
            .try_into()
            .expect("an output has the length of its type")
    }
}

/// `V` is spelled `Vec`. If it is a type of the user's, the optimiser declines and this never runs.
#[inline]
pub fn as_vec<F: Copy + 'static, V>(floats: &[F]) -> V {
    crate::memory::retyped(floats.to_vec())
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

#[inline(always)]
pub fn cells<T>(elements: &mut [T]) -> &[Cell<T>] {
    Cell::from_mut(elements).as_slice_of_cells()
}

#[inline(always)]
pub fn elements<T>(all: &[T], start: usize, count: usize) -> &[T] {
    all.get(start..)
        .and_then(|rest| rest.get(..count))
        .expect("the indices were checked")
}

#[inline(always)]
pub fn runs<T, const N: usize>(all: &[T], start: usize, count: usize) -> &[[T; N]] {
    all.get(start..)
        .and_then(|rest| rest.as_chunks().0.get(..count))
        .expect("the indices were checked")
}

#[inline(always)]
pub fn runs_of_cells<T, const N: usize>(
    all: &[Cell<T>],
    start: usize,
    count: usize,
) -> &[Cell<[T; N]>] {
    all.get(start..)
        .and_then(|rest| crate::memory::as_runs(rest).get(..count))
        .expect("the indices were checked")
}
