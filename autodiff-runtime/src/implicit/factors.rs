//! A square matrix, scaled and factored, unless it is singular up to rounding.

#[cfg(feature = "std")]
use super::sparse_lu::SparseLu;
use crate::rules::elimination;
use crate::sparse::{Pattern, weight};
use alloc::{vec, vec::Vec};
use num_traits::Float;

/// Beyond this condition number, a solution has hardly a correct digit.
const WORST_CONDITION: f64 = 0.01 / f64::EPSILON;

pub struct Factors {
    lu: Lu,
    row_scales: Vec<f64>,
    column_scales: Vec<f64>,
}

enum Lu {
    /// Of the matrix and of its transpose.
    Dense([elimination::Factors<f64>; 2]),
    #[cfg(feature = "std")]
    Sparse(SparseLu),
}

impl Lu {
    fn new(pattern: &Pattern, values: Vec<f64>) -> Option<Self> {
        let size = pattern.rows();
        #[cfg(feature = "std")]
        if size > crate::sparse::FEW_COLUMNS {
            return SparseLu::new(pattern, values).map(Self::Sparse);
        }
        let mut dense = vec![0.0; size * size];
        for (column, row, at) in pattern.entries() {
            dense[row * size + column] = values[at];
        }
        let both = [[size, 1], [1, size]].map(|[down, across]| {
            elimination::Factors::new(size, |row, column| dense[row * down + column * across])
        });
        (!both.iter().any(|it| it.is_singular())).then_some(Self::Dense(both))
    }

    fn solve(&self, is_transposed: bool, mut vector: Vec<f64>) -> Vec<f64> {
        match self {
            Self::Dense(both) => both[usize::from(is_transposed)].solve(&mut vector),
            #[cfg(feature = "std")]
            Self::Sparse(lu) => lu.solve(is_transposed, &mut vector),
        }
        vector
    }
}

impl Factors {
    /// The factors of the matrix whose *columns* are the rows of `pattern`.
    pub fn new(pattern: &Pattern, mut values: Vec<f64>) -> Option<Self> {
        let factors = Self {
            row_scales: equilibrate(pattern, &mut values, |_, row| row)?,
            column_scales: equilibrate(pattern, &mut values, |column, _| column)?,
            lu: Lu::new(pattern, values)?,
        };
        (factors.size_of_inverse() < WORST_CONDITION).then_some(factors)
    }

    /// A lower bound, from one round of inverse iteration. The scaled matrix itself has a size near one.
    fn size_of_inverse(&self) -> f64 {
        let start = (0..self.row_scales.len()).map(|at| weight(at, 0));
        let once = self.lu.solve(false, start.collect());
        let size = largest(&once);
        let unit = once.iter().map(|entry| entry / size);
        largest(&self.lu.solve(true, unit.collect())).max(size / 2.0)
    }

    /// By what share another matrix differs from the transpose, along the direction in which it
    /// differs most. One round of power iteration finds that direction, and a second measures it.
    pub fn distance(&self, mut multiply: impl FnMut(&[f64]) -> Vec<f64>) -> f64 {
        let mut change = |direction: &[f64]| -> Vec<f64> {
            let product = multiply(&scaled(direction, &self.row_scales));
            let again = self.lu.solve(true, scaled(&product, &self.column_scales));
            again.iter().zip(direction).map(|(a, b)| a - b).collect()
        };
        let start = (0..self.row_scales.len()).map(|at| weight(at, 0));
        let direction = change(&self.lu.solve(true, start.collect()));
        let changes = change(&direction).into_iter().map(Float::abs);
        changes.fold(0.0, f64::max) / largest(&direction)
    }

    pub fn solve(&self, is_transposed: bool, right: &[f64]) -> Vec<f64> {
        let (before, after) = match is_transposed {
            false => (&self.row_scales, &self.column_scales),
            true => (&self.column_scales, &self.row_scales),
        };
        scaled(&self.lu.solve(is_transposed, scaled(right, before)), after)
    }
}

/// Scales the largest entry of each line to one, unless a line is all zeros.
fn equilibrate(
    pattern: &Pattern,
    values: &mut [f64],
    line: fn(usize, usize) -> usize,
) -> Option<Vec<f64>> {
    let mut sizes = vec![0.0_f64; pattern.rows()];
    for (column, row, at) in pattern.entries() {
        let size = &mut sizes[line(column, row)];
        *size = size.max(Float::abs(values[at]));
    }
    let scales: Vec<f64> = sizes
        .into_iter()
        .map(|size| (size > 0.0).then(|| 1.0 / size))
        .collect::<Option<_>>()?;
    for (column, row, at) in pattern.entries() {
        values[at] *= scales[line(column, row)];
    }
    Some(scales)
}

fn scaled(vector: &[f64], scales: &[f64]) -> Vec<f64> {
    vector
        .iter()
        .zip(scales)
        .map(|(entry, scale)| entry * scale)
        .collect()
}

/// The largest magnitude, where NaN counts as infinite.
pub fn largest(vector: &[f64]) -> f64 {
    let size = |entry: &f64| {
        if entry.is_nan() {
            f64::INFINITY
        } else {
            Float::abs(*entry)
        }
    };
    vector.iter().map(size).fold(0.0, f64::max)
}
