//! An `async` function.
use differentiate::prelude::*;

#[differentiate]
async fn f(x: f64) -> f64 {
    x * x
}

fn main() {}
