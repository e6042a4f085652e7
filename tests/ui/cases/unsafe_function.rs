//! An `unsafe` function.
use differentiate::prelude::*;

#[differentiate]
unsafe fn f(x: f64) -> f64 {
    x * x
}

fn main() {}
