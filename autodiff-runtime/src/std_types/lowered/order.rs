//! Sorting and selection. They run on positions, and the result is applied as swaps, to the values
//! and to their shadows alike.

use alloc::vec::Vec;
use core::cmp::Ordering;

/// The old position of each element after `rearrange`.
pub fn order<T>(items: &[T], rearrange: impl FnOnce(&mut Vec<usize>)) -> Vec<usize> {
    let mut order = (0..items.len()).collect();
    rearrange(&mut order);
    order
}

pub fn order_by<T>(
    items: &[T],
    mut compare: impl FnMut(&T, &T) -> Ordering,
    rearrange: impl FnOnce(&mut Vec<usize>, &mut dyn FnMut(&usize, &usize) -> Ordering),
) -> Vec<usize> {
    order(items, |order| {
        rearrange(order, &mut |&i, &j| compare(&items[i], &items[j]))
    })
}

pub fn order_by_key<T, Key: Ord>(items: &[T], mut key: impl FnMut(&T) -> Key) -> Vec<usize> {
    order(items, |order| order.sort_by_key(|&i| key(&items[i])))
}

pub fn order_of_kept<T>(items: &[T], mut keeps: impl FnMut(&T) -> bool) -> Vec<usize> {
    order(items, |order| order.retain(|&i| keeps(&items[i])))
}

/// For each position in turn, the one to swap it with, so that `len` elements end up in `order`.
pub fn as_swaps(mut order: Vec<usize>, len: usize) -> Vec<usize> {
    let mut position_of: Vec<usize> = (0..len).collect();
    let mut element_at = position_of.clone();
    for (position, wanted) in order.iter_mut().enumerate() {
        let found = position_of[*wanted];
        element_at[found] = element_at[position];
        position_of[element_at[found]] = found;
        *wanted = found;
    }
    order
}

/// What `select_nth_unstable_by` returns.
pub fn split_around<T>(items: &mut [T], nth: usize) -> (&mut [T], &mut T, &mut [T]) {
    let (before, rest) = items.split_at_mut(nth);
    let (chosen, after) = rest
        .split_first_mut()
        .expect("the selection checked its index");
    (before, chosen, after)
}

// These two give a closure its parameter types before its body is checked.

#[inline(always)]
pub fn compare<T>(a: &T, b: &T, compare: impl FnOnce(&T, &T) -> Ordering) -> Ordering {
    compare(a, b)
}

#[inline(always)]
pub fn key<T, Key>(item: &T, key: impl FnOnce(&T) -> Key) -> Key {
    key(item)
}
