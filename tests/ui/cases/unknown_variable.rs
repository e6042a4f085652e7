//! A misspelt variable.
use differentiate::prelude::*;

#[differentiate]
fn f(x: f64) -> f64 {
    x * gian
}

fn main() {}
