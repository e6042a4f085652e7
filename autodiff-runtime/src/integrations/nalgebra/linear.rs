//! The rules of inverses, determinants, solutions and the Cholesky factor. Matrices lie column after column.

use crate::integrations::dense::names::*;
use crate::rules::elimination::{Factors, cofactors};
use alloc::vec::Vec;
use core::ops::Add;

fn size_of_square<X>(entries: &[X]) -> usize {
    entries.len().isqrt()
}

fn transposed<N: Copy>(square: &[N]) -> Vec<N> {
    let size = size_of_square(square);
    (0..square.len())
        .map(|k| square[k / size + k % size * size])
        .collect()
}

/// `coefficients * terms`, where both are square.
fn times<X: Coefficient, N: Along<X>>(coefficients: &[X], terms: &[N]) -> Vec<N> {
    product_of([size_of_square(terms); 3], coefficients, terms)
}

/// `coefficients * terms * coefficients`
fn between<X: Coefficient, N: Along<X>>(coefficients: &[X], terms: &[N]) -> Vec<N> {
    transposed(&times(
        &transposed(coefficients),
        &transposed(&times(coefficients, terms)),
    ))
}

/// The inverse of the factored matrix, times `columns`.
fn solved<X: Coefficient, N: Along<X>>(
    factors: &Factors<X>,
    size: usize,
    mut columns: Vec<N>,
) -> Vec<N> {
    columns
        .chunks_mut(size.max(1))
        .for_each(|column| factors.solve(column));
    columns
}

fn add<N: Copy + Add<Output = N>>(sums: &mut [N], terms: impl IntoIterator<Item = N>) {
    sums.iter_mut()
        .zip(terms)
        .for_each(|(sum, term)| *sum = *sum + term);
}

pub struct Inverse;

impl DenseRule for Inverse {
    const READS_OPERANDS: bool = false;
    const READS_RESULT: bool = true;

    fn push<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, tangent: &[N], sum: &mut [N]) {
        add(sum, between(at.result, tangent).into_iter().map(N::neg));
    }

    fn pull<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, seed: &[N], sum: &mut [N]) {
        add(
            sum,
            between(&transposed(at.result), seed)
                .into_iter()
                .map(N::neg),
        );
    }
}

pub struct Determinant;

impl DenseRule for Determinant {
    entries!(|self, at, entry| {
        let (matrix, size) = (at.operands[0], size_of_square(at.operands[0]));
        // Those of the transpose, row after row, lie as the matrix does.
        for (k, cofactor) in cofactors(size, |i, j| matrix[j + i * size])
            .into_iter()
            .enumerate()
        {
            entry(k, 0, cofactor);
        }
    });
}

/// The logarithm of the determinant, which stays finite where the determinant would not.
pub struct LnDeterminant;

impl DenseRule for LnDeterminant {
    entries!(|self, at, entry| {
        let (matrix, size) = (at.operands[0], size_of_square(at.operands[0]));
        let of_transpose = Factors::new(size, |i, j| matrix[j + i * size]);
        for j in 0..size {
            let mut column: Vec<X> = (0..size).map(|i| constant(f64::from(i == j))).collect();
            of_transpose.solve(&mut column);
            column
                .into_iter()
                .enumerate()
                .for_each(|(i, slope)| entry(i + j * size, 0, slope));
        }
    });
}

/// The `x` of `a * x = b`, by the part of `a` that is read.
#[derive(Clone, Copy)]
pub enum Solution {
    Whole,
    Lower,
    Upper,
}

impl Solution {
    fn reads(self, i: usize, j: usize) -> bool {
        match self {
            Self::Whole => true,
            Self::Lower => i >= j,
            Self::Upper => i <= j,
        }
    }

    fn entry<X: Smooth>(self, matrix: &[X], size: usize, i: usize, j: usize) -> X {
        if self.reads(i, j) {
            matrix[i + j * size]
        } else {
            constant(0.0)
        }
    }

    /// Calls `each` with the positions in `a`, `x` and `b` of each term of `a * x`.
    fn terms(self, size: usize, len: usize, mut each: impl FnMut(usize, usize, usize)) {
        for k in 0..len {
            let (j, column) = (k % size, k - k % size);
            (0..size)
                .filter(|&i| self.reads(i, j))
                .for_each(|i| each(i + j * size, k, column + i));
        }
    }
}

impl DenseRule for Solution {
    const READS_RESULT: bool = true;

    fn push<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, tangent: &[N], sum: &mut [N]) {
        let (matrix, size) = (at.operands[0], size_of_square(at.operands[0]));
        let mut residual = alloc::vec![N::zero(); sum.len()];
        match at.operand {
            0 => self.terms(size, sum.len(), |a, x, b| {
                residual[b] = residual[b] - tangent[a].chain(at.result[x])
            }),
            _ => residual.copy_from_slice(tangent),
        }
        add(
            sum,
            solved(
                &Factors::new(size, |i, j| self.entry(matrix, size, i, j)),
                size,
                residual,
            ),
        );
    }

    fn pull<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, seed: &[N], sum: &mut [N]) {
        let (matrix, size) = (at.operands[0], size_of_square(at.operands[0]));
        let of_b = solved(
            &Factors::new(size, |i, j| self.entry(matrix, size, j, i)),
            size,
            seed.to_vec(),
        );
        match at.operand {
            0 => self.terms(size, seed.len(), |a, x, b| {
                sum[a] = sum[a] - of_b[b].chain(at.result[x])
            }),
            _ => add(sum, of_b),
        }
    }
}

/// The `l` of a symmetric matrix `l * l'`.
pub struct LowerFactor;

/// The lower triangle, with half of the diagonal.
fn lower_half<X: Coefficient, N: Along<X>>(mut square: Vec<N>) -> Vec<N> {
    let size = size_of_square(&square);
    for (j, column) in square.chunks_mut(size.max(1)).enumerate() {
        column[..j].fill(N::zero());
        column[j] = column[j].chain(constant::<X>(0.5));
    }
    square
}

/// `inverse * terms * inverse'`
fn whitened<X: Coefficient, N: Along<X>>(factor: &[X], terms: Vec<N>) -> Vec<N> {
    let size = size_of_square(factor);
    let factors = Factors::new(size, |i, j| factor[i + j * size]);
    transposed(&solved(
        &factors,
        size,
        transposed(&solved(&factors, size, terms)),
    ))
}

impl DenseRule for LowerFactor {
    const READS_OPERANDS: bool = false;
    const READS_RESULT: bool = true;

    fn push<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, tangent: &[N], sum: &mut [N]) {
        add(
            sum,
            times(
                at.result,
                &lower_half::<X, N>(whitened(at.result, tangent.to_vec())),
            ),
        );
    }

    fn pull<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, seed: &[N], sum: &mut [N]) {
        let upper = transposed(at.result);
        add(
            sum,
            whitened(&upper, lower_half::<X, N>(times(&upper, seed))),
        );
    }
}
