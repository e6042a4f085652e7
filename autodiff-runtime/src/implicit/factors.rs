//! A sparse LU factorisation with partial pivoting, one column at a time.

use crate::sparse::{Pattern, weight};
use alloc::collections::BinaryHeap;
use alloc::{vec, vec::Vec};
use core::cmp::Reverse;
use num_traits::Float;

/// The diagonal keeps the factors sparse, so it is the pivot unless it is this much smaller than the best.
const DIAGONAL_PREFERENCE: f64 = 0.25;
/// Beyond this condition number, a solution has hardly a correct digit.
const WORST_CONDITION: f64 = 0.01 / f64::EPSILON;

/// One step of the elimination.
struct Step {
    row: usize,
    column: usize,
    pivot: f64,
    /// The multiples of the pivot's row that are taken from other rows.
    lower: Vec<(usize, f64)>,
    /// The column's entries in the rows of earlier steps, by step.
    upper: Vec<(usize, f64)>,
}

pub struct Factors {
    steps: Vec<Step>,
    row_scales: Vec<f64>,
    column_scales: Vec<f64>,
}

impl Factors {
    /// The factors of the matrix whose *columns* are the rows of `pattern`, unless it is singular up to rounding.
    pub fn new(pattern: &Pattern, mut values: Vec<f64>) -> Option<Self> {
        let mut factors = Self {
            steps: Vec::new(),
            row_scales: equilibrate(pattern, &mut values, |_, row| row)?,
            column_scales: equilibrate(pattern, &mut values, |column, _| column)?,
        };
        factors.eliminate(pattern, &values)?;
        (factors.size_of_inverse() < WORST_CONDITION).then_some(factors)
    }

    fn eliminate(&mut self, pattern: &Pattern, values: &[f64]) -> Option<()> {
        let mut column = Column::new(pattern.rows());
        for index in order(pattern) {
            for at in pattern.positions(index) {
                column.add(pattern.indices[at], values[at]);
            }
            let mut upper = Vec::new();
            while let Some(Reverse(earlier)) = column.steps.pop() {
                let step = &self.steps[earlier];
                let entry = column.take(step.row);
                upper.push((earlier, entry));
                for &(row, multiple) in &step.lower {
                    column.add(row, -multiple * entry);
                }
            }
            let row = column.pivot_row(index)?;
            let pivot = column.take(row);
            let others = core::mem::take(&mut column.free_rows)
                .into_iter()
                .filter(|&other| other != row);
            let lower = others
                .map(|other| (other, column.take(other) / pivot))
                .collect();
            column.step_of_row[row] = Some(self.steps.len());
            self.steps.push(Step {
                row,
                column: index,
                pivot,
                lower,
                upper,
            });
        }
        Some(())
    }

    /// A lower bound, from one round of inverse iteration. The scaled matrix itself has a size near one.
    fn size_of_inverse(&self) -> f64 {
        let start = (0..self.steps.len()).map(|at| weight(at, 0)).collect();
        let once = self.substitute(start);
        let size = largest(&once);
        largest(&self.substitute_transposed(once.iter().map(|entry| entry / size).collect()))
            .max(size / 2.0)
    }

    pub fn solve(&self, right: &[f64]) -> Vec<f64> {
        scaled(
            &self.substitute(scaled(right, &self.row_scales)),
            &self.column_scales,
        )
    }

    pub fn solve_transposed(&self, right: &[f64]) -> Vec<f64> {
        scaled(
            &self.substitute_transposed(scaled(right, &self.column_scales)),
            &self.row_scales,
        )
    }

    fn substitute(&self, mut vector: Vec<f64>) -> Vec<f64> {
        let mut by_step = Vec::with_capacity(vector.len());
        for step in &self.steps {
            let entry = vector[step.row];
            step.lower
                .iter()
                .for_each(|&(row, multiple)| vector[row] -= multiple * entry);
            by_step.push(entry);
        }
        for (at, step) in self.steps.iter().enumerate().rev() {
            let unknown = by_step[at] / step.pivot;
            step.upper
                .iter()
                .for_each(|&(earlier, entry)| by_step[earlier] -= entry * unknown);
            vector[step.column] = unknown;
        }
        vector
    }

    fn substitute_transposed(&self, mut vector: Vec<f64>) -> Vec<f64> {
        let dot = |entries: &[(usize, f64)], vector: &[f64]| {
            entries
                .iter()
                .map(|&(at, entry)| entry * vector[at])
                .sum::<f64>()
        };
        let mut by_step = Vec::with_capacity(vector.len());
        for step in &self.steps {
            by_step.push((vector[step.column] - dot(&step.upper, &by_step)) / step.pivot);
        }
        for (step, entry) in self.steps.iter().zip(by_step).rev() {
            vector[step.row] = entry - dot(&step.lower, &vector);
        }
        vector
    }
}

/// The column that is being eliminated, spread out.
struct Column {
    entries: Vec<Option<f64>>,
    step_of_row: Vec<Option<usize>>,
    /// The earlier steps in whose rows it has an entry.
    steps: BinaryHeap<Reverse<usize>>,
    /// The other rows in which it has one.
    free_rows: Vec<usize>,
}

impl Column {
    fn new(size: usize) -> Self {
        Self {
            entries: vec![None; size],
            step_of_row: vec![None; size],
            steps: BinaryHeap::new(),
            free_rows: Vec::new(),
        }
    }

    #[inline]
    fn add(&mut self, row: usize, term: f64) {
        if let Some(entry) = &mut self.entries[row] {
            return *entry += term;
        }
        self.entries[row] = Some(term);
        match self.step_of_row[row] {
            Some(step) => self.steps.push(Reverse(step)),
            None => self.free_rows.push(row),
        }
    }

    fn take(&mut self, row: usize) -> f64 {
        self.entries[row].take().unwrap_or(0.0)
    }

    fn pivot_row(&self, diagonal: usize) -> Option<usize> {
        let size = |row: usize| self.entries[row].map_or(0.0, Float::abs);
        let best = self
            .free_rows
            .iter()
            .copied()
            .max_by(|&a, &b| size(a).total_cmp(&size(b)))?;
        let row = if size(diagonal) >= DIAGONAL_PREFERENCE * size(best) {
            diagonal
        } else {
            best
        };
        (size(row) > 0.0).then_some(row)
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

/// An order of the columns that keeps the factors sparse.
fn order(pattern: &Pattern) -> Vec<usize> {
    let size = pattern.rows();
    #[cfg(feature = "std")]
    if pattern.indices.len() < size.saturating_mul(size)
        && let Ok((order, ..)) = amd::order(
            size,
            &pattern.offsets,
            &pattern.indices,
            &amd::Control::default(),
        )
    {
        return order;
    }
    (0..size).collect()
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
