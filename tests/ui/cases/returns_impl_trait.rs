//! A result whose type is hidden.
use differentiate::prelude::*;

#[differentiate]
fn f(x: f64) -> impl Into<f64> {
    x * x
}

fn main() {}
