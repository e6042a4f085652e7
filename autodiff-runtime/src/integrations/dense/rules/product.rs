//! The matrix product.

use crate::integrations::dense::names::*;
use crate::rules::arrays::add_pairwise;

/// A row-major matrix of `rows` by `inner` times one of `inner` by `columns`.
#[derive(Clone, Copy)]
pub struct Product {
    pub rows: usize,
    pub inner: usize,
    pub columns: usize,
    /// Which operand is on the left. Column-major matrices multiply as their transposes do, swapped.
    pub left: usize,
}

#[inline]
fn add_multiple<X: Copy, N: Along<X>>(sums: &mut [N], terms: &[N], factor: X) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum = *sum + term.chain(factor);
    }
}

#[inline]
fn add_spread<X: Copy, N: Along<X>>(sums: &mut [N], term: N, factors: &[X]) {
    for (sum, &factor) in sums.iter_mut().zip(factors) {
        *sum = *sum + term.chain(factor);
    }
}

#[inline]
pub fn inner_product<X: Copy, N: Along<X>>(terms: &[N], factors: &[X]) -> N {
    let mut sum = [N::zero()];
    add_pairwise(terms.len(), &mut sum, |run, sum| {
        sum[0] = sum[0] + short_inner_product(&terms[run.clone()], &factors[run]);
    });
    sum[0]
}

/// In four partial sums, which the processor adds side by side.
#[inline]
fn short_inner_product<X: Copy, N: Along<X>>(terms: &[N], factors: &[X]) -> N {
    let ((terms, last_terms), (factors, last_factors)) =
        (terms.as_chunks::<4>(), factors.as_chunks::<4>());
    let mut sums = [N::zero(); 4];
    for (terms, factors) in terms.iter().zip(factors) {
        sums = core::array::from_fn(|i| sums[i] + terms[i].chain(factors[i]));
    }
    let last = last_terms.iter().zip(last_factors);
    last.fold(
        (sums[0] + sums[2]) + (sums[1] + sums[3]),
        |sum, (term, &factor)| sum + term.chain(factor),
    )
}

#[inline]
fn row(i: usize, len: usize) -> core::ops::Range<usize> {
    i * len..(i + 1) * len
}

impl DenseRule for Product {
    #[inline]
    fn push<X: Coefficient, N: Along<X>>(
        &self,
        operand: usize,
        at: &Point<X>,
        tangent: &[N],
        sum: &mut [N],
    ) {
        let (
            other,
            Self {
                rows,
                inner,
                columns,
                left,
            },
        ) = (at.operands[1 - operand], *self);
        for i in 0..rows {
            let (own, sums) = (row(i, inner), &mut sum[row(i, columns)]);
            match (operand == left, columns) {
                (true, 1) => sums[0] = sums[0] + inner_product(&tangent[own], other),
                (false, 1) => sums[0] = sums[0] + inner_product(tangent, &other[own]),
                (true, _) => add_pairwise(inner, sums, |run, sums| {
                    run.for_each(|k| {
                        add_spread(sums, tangent[own.start + k], &other[row(k, columns)])
                    });
                }),
                (false, _) => add_pairwise(inner, sums, |run, sums| {
                    run.for_each(|k| {
                        add_multiple(sums, &tangent[row(k, columns)], other[own.start + k])
                    });
                }),
            }
        }
    }

    #[inline]
    fn pull<X: Coefficient, N: Along<X>>(
        &self,
        operand: usize,
        at: &Point<X>,
        seed: &[N],
        sum: &mut [N],
    ) {
        let (
            other,
            Self {
                rows,
                inner,
                columns,
                left,
            },
        ) = (at.operands[1 - operand], *self);
        let add_rows = |run: core::ops::Range<usize>, sum: &mut [N]| {
            for i in run {
                let (own, seeds) = (row(i, inner), &seed[row(i, columns)]);
                match (operand == left, columns) {
                    (true, 1) => add_spread(&mut sum[own], seeds[0], other),
                    (false, 1) => add_spread(sum, seeds[0], &other[own]),
                    (true, _) => own.enumerate().for_each(|(k, at)| {
                        sum[at] = sum[at] + inner_product(seeds, &other[row(k, columns)])
                    }),
                    (false, _) => own.enumerate().for_each(|(k, at)| {
                        add_multiple(&mut sum[row(k, columns)], seeds, other[at])
                    }),
                }
            }
        };
        // Every row adds to the whole of the right factor's adjoint.
        match operand == left {
            true => add_rows(0..rows, sum),
            false => add_pairwise(rows, sum, add_rows),
        }
    }
}

impl Product {
    /// Of two vectors of this length.
    #[inline]
    pub fn dot(len: usize) -> Self {
        Self {
            rows: 1,
            inner: len,
            columns: 1,
            left: 0,
        }
    }
}
