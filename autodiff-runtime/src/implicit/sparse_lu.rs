//! The calls of `rsparse`, whose matrices are compressed columns.

use crate::sparse::Pattern;
use alloc::{vec, vec::Vec};
use rsparse::data::Sprs;

/// The diagonal keeps the factors sparse, so it is the pivot unless it is this much smaller than the best.
const DIAGONAL_PREFERENCE: f64 = 0.25;
/// Approximate minimum degree, of the matrix plus its transpose.
const SYMMETRIC_ORDER: i8 = 0;

pub struct SparseLu {
    lower: Sprs<f64>,
    upper: Sprs<f64>,
    /// The step of the elimination that took each row.
    steps: Vec<isize>,
    /// The column that each step took.
    columns: Vec<isize>,
}

impl SparseLu {
    /// Of the matrix whose *columns* are the rows of `pattern`, unless a pivot is zero.
    pub fn new(pattern: &Pattern, values: Vec<f64>) -> Option<Self> {
        let matrix = Sprs {
            nzmax: values.len(),
            m: pattern.columns,
            n: pattern.rows(),
            p: pattern.offsets.iter().map(|&at| at as isize).collect(),
            i: pattern.indices.clone(),
            x: values,
        };
        let mut order = rsparse::sqr(&matrix, SYMMETRIC_ORDER, false);
        let factors = rsparse::lu(&matrix, &mut order, DIAGONAL_PREFERENCE).ok()?;
        Some(Self {
            lower: factors.l,
            upper: factors.u,
            steps: factors.pinv?,
            columns: order.q?,
        })
    }

    pub fn solve(&self, is_transposed: bool, vector: &mut [f64]) {
        let mut by_step = vec![0.0; vector.len()];
        let steps = (0..vector.len()).map(|row| (row, self.steps[row] as usize));
        let columns = (0..vector.len()).map(|step| (self.columns[step] as usize, step));
        if is_transposed {
            columns.for_each(|(column, step)| by_step[step] = vector[column]);
            rsparse::utsolve(&self.upper, &mut by_step);
            rsparse::ltsolve(&self.lower, &mut by_step);
            steps.for_each(|(row, step)| vector[row] = by_step[step]);
        } else {
            steps.for_each(|(row, step)| by_step[step] = vector[row]);
            rsparse::lsolve(&self.lower, &mut by_step);
            rsparse::usolve(&self.upper, &mut by_step);
            columns.for_each(|(column, step)| vector[column] = by_step[step]);
        }
    }
}
