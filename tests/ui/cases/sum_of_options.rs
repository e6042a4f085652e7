//! A sum that stops at the first `None`.
use differentiate::prelude::*;

#[differentiate]
fn f(x: &[f64]) -> Option<f64> {
    x.iter().map(|v| Some(v * v)).sum::<Option<f64>>()
}

fn main() {}
