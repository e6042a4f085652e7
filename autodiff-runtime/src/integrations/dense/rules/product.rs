//! The matrix product.

use crate::integrations::dense::names::*;
use crate::rules::arrays::add_pairwise;
use core::ops::Range;

/// A matrix of `rows` by `inner` times one of `inner` by `columns`, given as those three.
#[derive(Clone, Copy)]
pub struct Product(pub Order, pub [usize; 3]);

/// How the factors and the result lie in memory.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    ByRows,
    ByColumns,
    /// By columns, with the transpose of the left factor.
    LeftTransposed,
}

impl Product {
    /// Of two vectors of this length.
    #[inline]
    pub fn dot(len: usize) -> Self {
        Self(Order::ByRows, [1, len, 1])
    }

    /// The shapes in `operand * other = result`: for the right factor, those of the transposes.
    #[inline]
    fn shapes(self, operand: usize) -> [Shape; 3] {
        let Self(order, [rows, inner, columns]) = self;
        let left = Shape::new(rows, inner, order != Order::ByColumns);
        let right = Shape::new(inner, columns, order == Order::ByRows);
        let result = Shape::new(rows, columns, order == Order::ByRows);
        match operand {
            0 => [left, right, result],
            _ => [right.t(), left.t(), result.t()],
        }
    }
}

impl DenseRule for Product {
    #[inline]
    fn push<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, tangent: &[N], sum: &mut [N]) {
        let ([own, other, result], factors) =
            (self.shapes(at.operand), at.operands[1 - at.operand]);
        add_product((sum, result), (tangent, own), (factors, other));
    }

    #[inline]
    fn pull<X: Coefficient, N: Along<X>>(&self, at: &Point<X>, seed: &[N], sum: &mut [N]) {
        let ([own, other, result], factors) =
            (self.shapes(at.operand), at.operands[1 - at.operand]);
        add_product((sum, own), (seed, result), (factors, other.t()));
    }
}

/// `factors * terms`, with the sizes of a [`Product`] by columns.
#[cfg(feature = "nalgebra")]
pub fn product_of<X: Copy, N: Along<X>>(
    sizes: [usize; 3],
    factors: &[X],
    terms: &[N],
) -> alloc::vec::Vec<N> {
    let [own, other, result] = Product(Order::ByColumns, sizes).shapes(1);
    let mut product = alloc::vec![N::zero(); result.rows * result.columns];
    add_product((&mut product, result), (terms, own), (factors, other));
    product
}

#[derive(Clone, Copy)]
struct Shape {
    rows: usize,
    columns: usize,
    is_by_rows: bool,
}

impl Shape {
    #[inline]
    fn new(rows: usize, columns: usize, is_by_rows: bool) -> Self {
        Self {
            rows,
            columns,
            is_by_rows,
        }
    }

    #[inline]
    fn t(self) -> Self {
        Self::new(self.columns, self.rows, !self.is_by_rows)
    }

    #[inline]
    fn at(self, i: usize, j: usize) -> usize {
        if self.is_by_rows {
            i * self.columns + j
        } else {
            i + j * self.rows
        }
    }

    /// Whether [`row`](Self::row) holds. A vector lies alike in both orders.
    #[inline]
    fn has_rows(self) -> bool {
        self.is_by_rows || self.rows <= 1 || self.columns <= 1
    }

    #[inline]
    fn row(self, i: usize) -> Range<usize> {
        i * self.columns..(i + 1) * self.columns
    }
}

/// `sums += terms * factors`, with the innermost loop along whichever axis lies in one piece.
#[inline]
fn add_product<X: Copy, N: Along<X>>(
    (sums, s): (&mut [N], Shape),
    (terms, t): (&[N], Shape),
    (factors, f): (&[X], Shape),
) {
    if s.columns > 1 && s.has_rows() && f.has_rows() {
        add_rows((sums, s), (terms, t), (factors, f), N::chain);
    } else if s.rows > 1 && s.t().has_rows() && t.t().has_rows() {
        let chain = |factor: X, term: N| term.chain(factor);
        add_rows((sums, s.t()), (factors, f.t()), (terms, t.t()), chain);
    } else {
        assert!(t.has_rows() && f.t().has_rows(), "each `Order` fits a loop");
        for i in 0..s.rows {
            let (row, start, step) = (&terms[t.row(i)], s.at(i, 0), s.at(0, 1));
            for j in 0..s.columns {
                let sum = &mut sums[start + j * step];
                *sum = *sum + inner_product(row, &factors[f.t().row(j)]);
            }
        }
    }
}

/// Each row of the product is a sum of multiples of the right factor's rows.
#[inline]
fn add_rows<A: Copy, B: Copy, N: Cell>(
    (sums, s): (&mut [N], Shape),
    (left, l): (&[A], Shape),
    (right, r): (&[B], Shape),
    times: impl Fn(A, B) -> N,
) {
    for i in 0..s.rows {
        let (start, step) = (l.at(i, 0), l.at(0, 1));
        add_pairwise(r.rows, &mut sums[s.row(i)], |run, sums| {
            for k in run {
                let a = left[start + k * step];
                add_each(sums, &right[r.row(k)], |b| times(a, b));
            }
        });
    }
}

/// As parameters, the two slices are known not to overlap.
#[inline]
fn add_each<B: Copy, N: Cell>(sums: &mut [N], row: &[B], term: impl Fn(B) -> N) {
    for (sum, &b) in sums.iter_mut().zip(row) {
        *sum = *sum + term(b);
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
