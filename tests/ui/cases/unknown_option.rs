//! A misspelt option.
use differentiate::prelude::*;

#[differentiate(second)]
fn f(x: f64) -> f64 {
    x * x
}

fn main() {}
