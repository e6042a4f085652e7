//! What the rules of every kind of array share.

use crate::protocol::{Shadow, zeros_like};
use core::ops::Range;

/// Up to this many terms are added one after another.
const RUN: usize = 128;

/// Adds `count` terms to each of `sums`, by halves so that the rounding error stays small.
/// `add` does so for a range of them.
#[inline]
pub fn add_pairwise<N: Shadow + Copy>(
    count: usize,
    sums: &mut [N],
    add: impl Fn(Range<usize>, &mut [N]),
) {
    if count <= RUN {
        add(0..count, sums);
    } else {
        add_halves(0..count, sums, &add);
    }
}

fn add_halves<N: Shadow + Copy>(
    terms: Range<usize>,
    sums: &mut [N],
    add: &impl Fn(Range<usize>, &mut [N]),
) {
    if terms.len() <= RUN {
        return add(terms, sums);
    }
    let (middle, mut later) = (terms.start.midpoint(terms.end), zeros_like(sums));
    add_halves(terms.start..middle, sums, add);
    add_halves(middle..terms.end, &mut later, add);
    for (sum, &term) in sums.iter_mut().zip(later.iter()) {
        sum.accumulate(term);
    }
}

/// Broadcasts `shape` against one with no more axes, by NumPy's rules, and tells whether they fit.
#[inline]
pub fn stretch(shape: &mut [usize], other: &[usize]) -> bool {
    let mut fits = true;
    for (size, &other) in shape.iter_mut().rev().zip(other.iter().rev()) {
        if *size == 1 {
            *size = other;
        }
        fits &= other == 1 || other == *size;
    }
    fits
}
