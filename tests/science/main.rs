//! Fallible losses, sparse matrices, implicit solutions, and rules that take closures.
#![allow(
    clippy::needless_range_loop,
    reason = "stencils are written with indices"
)]

#[path = "../support/mod.rs"]
mod support;

mod closure_rules;
mod fallible;
mod implicit;
mod nested_jacobian;
mod objects;
mod sparse_hessian;
mod sparse_jacobian;

use differentiate::SparseMatrix;

fn positions(matrix: &SparseMatrix) -> Vec<(usize, usize)> {
    matrix
        .triplets()
        .map(|(row, column, _)| (row, column))
        .collect()
}

/// The matrix times `direction`, from its compressed rows.
fn times(matrix: &SparseMatrix, direction: &[f64]) -> Vec<f64> {
    let term = |at: usize| matrix.values()[at] * direction[matrix.column_indices()[at]];
    let rows = matrix.row_offsets().windows(2);
    rows.map(|ends| (ends[0]..ends[1]).map(term).sum())
        .collect()
}

/// Central differences of all outputs at once, with one Richardson step.
fn differences(f: impl Fn(&[f64]) -> Vec<f64>, x: &[f64], direction: &[f64]) -> Vec<f64> {
    let [a, b, c, d] = [-2e-4, -1e-4, 1e-4, 2e-4].map(|t| f(&support::moved(x, direction, t)));
    (0..a.len())
        .map(|i| (8.0 * (c[i] - b[i]) - (d[i] - a[i])) / 12e-4)
        .collect()
}

thread_local! {
    static RUNS: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

fn note_run() {
    RUNS.set(RUNS.get() + 1);
}

/// How often `action` ran a function that calls [`note_run`].
fn runs<R>(action: impl FnOnce() -> R) -> usize {
    RUNS.set(0);
    action();
    RUNS.get()
}
