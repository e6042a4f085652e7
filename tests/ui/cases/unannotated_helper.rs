//! A differentiated value passed to a plain function whose attribute was forgotten, and which is named max.
use differentiate::prelude::*;

fn max(a: f64, b: f64) -> f64 {
    (a.exp() + b.exp()).ln()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let soft = max(x[0], x[1]);
    soft * x[2]
}

fn main() {}
