//! Gaussian elimination with complete pivoting, on floats that may carry tangents.

use crate::protocol::Chain;
use crate::rules::{Smooth, constant};
use alloc::vec::Vec;
use core::ops::Sub;
use num_traits::Float;

/// A square matrix, with its rows and columns reordered, as `L * D * U`: the outer two have ones on
/// their diagonals.
pub struct Factors<X> {
    size: usize,
    /// `L` below the diagonal, `D` on it and `U` above, row after row.
    entries: Vec<X>,
    rows: Vec<usize>,
    columns: Vec<usize>,
    is_odd: bool,
    /// How many pivots were taken. `D` ends in a dense block of the rest.
    rank: usize,
}

impl<X: Smooth> Factors<X> {
    pub fn new(size: usize, entry: impl Fn(usize, usize) -> X) -> Self {
        Self::partial(size, size, entry)
    }

    /// Stops after `steps` pivots, or where only zeros are left.
    fn partial(size: usize, steps: usize, entry: impl Fn(usize, usize) -> X) -> Self {
        let mut factors = Self {
            size,
            entries: (0..size * size)
                .map(|k| entry(k / size, k % size))
                .collect(),
            rows: (0..size).collect(),
            columns: (0..size).collect(),
            is_odd: false,
            rank: 0,
        };
        while factors.rank < steps && factors.choose_pivot() {
            factors.eliminate();
        }
        factors
    }

    pub fn is_singular(&self) -> bool {
        self.rank < self.size
    }

    #[inline]
    fn at(&self, i: usize, j: usize) -> X {
        self.entries[i * self.size + j]
    }

    fn choose_pivot(&mut self) -> bool {
        let (size, k) = (self.size, self.rank);
        let (mut largest, mut row, mut column) = (X::Float::default(), k, k);
        for i in k..size {
            for j in k..size {
                let magnitude = Float::abs(self.at(i, j).value());
                if magnitude > largest || magnitude.is_nan() {
                    (largest, row, column) = (magnitude, i, j);
                }
            }
        }
        (0..size).for_each(|j| self.entries.swap(k * size + j, row * size + j));
        (0..size).for_each(|i| self.entries.swap(i * size + k, i * size + column));
        self.rows.swap(k, row);
        self.columns.swap(k, column);
        self.is_odd ^= (row != k) ^ (column != k);
        largest != X::Float::default()
    }

    fn eliminate(&mut self) {
        let (size, k) = (self.size, self.rank);
        let (done, rest) = self.entries.split_at_mut((k + 1) * size);
        let (pivot, upper) = done[k * size + k..]
            .split_first_mut()
            .expect("the pivot is in its row");
        for row in rest.chunks_exact_mut(size) {
            let multiple = row[k] / *pivot;
            row[k] = multiple;
            for (entry, &above) in row[k + 1..].iter_mut().zip(&*upper) {
                *entry = *entry - multiple * above;
            }
        }
        upper.iter_mut().for_each(|entry| *entry = *entry / *pivot);
        self.rank += 1;
    }

    /// Multiplies `vector` by the inverse of the matrix.
    pub fn solve<N: Copy + Sub<Output = N> + Chain<X>>(&self, vector: &mut [N]) {
        self.substitute(vector, |middle| {
            for (k, entry) in middle.iter_mut().enumerate() {
                *entry = entry.chain(self.at(k, k).recip());
            }
        });
    }

    /// Multiplies `vector` by the inverse of `L`, then lets `middle` act for `D`, then by that of `U`.
    fn substitute<N: Copy + Sub<Output = N> + Chain<X>>(
        &self,
        vector: &mut [N],
        middle: impl FnOnce(&mut [N]),
    ) {
        let mut work: Vec<N> = self.rows.iter().map(|&i| vector[i]).collect();
        for i in 0..self.size {
            work[i] =
                (0..i.min(self.rank)).fold(work[i], |rest, j| rest - work[j].chain(self.at(i, j)));
        }
        middle(&mut work);
        for i in (0..self.rank).rev() {
            work[i] =
                (i + 1..self.size).fold(work[i], |rest, j| rest - work[j].chain(self.at(i, j)));
        }
        for (&j, entry) in self.columns.iter().zip(work) {
            vector[j] = entry;
        }
    }
}

/// The cofactors of a matrix, row after row: the derivatives of its determinant. The last two
/// pivots are never divided by, so they and their tangents are right for singular matrices too.
pub fn cofactors<X: Smooth + Chain<X>>(size: usize, entry: impl Fn(usize, usize) -> X) -> Vec<X> {
    let [zero, one] = [0.0, 1.0].map(constant::<X>);
    let Some(k) = size.checked_sub(2) else {
        return alloc::vec![one; size];
    };
    let (factors, mut cofactors) = (
        Factors::partial(size, k, entry),
        alloc::vec![zero; size * size],
    );
    if factors.rank < k {
        return cofactors;
    }
    let [a, b, c, d] =
        [(k, k), (k, k + 1), (k + 1, k), (k + 1, k + 1)].map(|(i, j)| factors.at(i, j));
    let sign = if factors.is_odd { -one } else { one };
    let without = |left_out| {
        (0..k)
            .filter(|&i| i != left_out)
            .fold(sign, |product, i| product * factors.at(i, i))
    };
    let others: Vec<X> = (0..=k).map(without).collect();
    for (i, row) in cofactors.chunks_exact_mut(size).enumerate() {
        row[i] = one;
        factors.substitute(row, |middle| {
            let (x, y) = (middle[k], middle[k + 1]);
            (0..k).for_each(|i| middle[i] = middle[i] * others[i] * (a * d - b * c));
            (middle[k], middle[k + 1]) = ((d * x - b * y) * others[k], (a * y - c * x) * others[k]);
        });
    }
    cofactors
}
