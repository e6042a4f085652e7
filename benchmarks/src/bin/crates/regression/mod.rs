//! The Jacobians of residuals that are generic over their model. The models and sizes are those of three of NIST's regressions.

mod models;

use crate::{noise, report, verify};
use differentiate::Differentiable;
use models::{Mgh09, Misra1a, Model, Rational, residuals};
use std::hint::black_box;

fn time<M: Model + Differentiable>(model: &M, rows: usize, columns: usize) {
    let b: Vec<f64> = noise(columns, 1).iter().map(|own| own + 1.0).collect();
    let points: Vec<_> = noise(2 * rows, 2)
        .chunks(2)
        .map(|own| (own[0], own[1] + 1.0))
        .collect();
    let jacobian = residuals::jacobian(model, &b, &points);
    for (row, slopes) in jacobian.as_slice().chunks(columns).enumerate() {
        verify(&b, slopes, |b| residuals(model, b, &points)[row]);
    }
    report(
        &format!("Jacobian, {rows} by {columns}"),
        || residuals(model, black_box(&b), &points),
        || residuals::jacobian(model, black_box(&b), &points),
    );
}

pub fn run() {
    time(&Misra1a, 14, 2);
    time(&Mgh09, 11, 4);
    time(&Rational { numerator_terms: 4 }, 37, 7);
}
