//! A misspelt method.
use differentiate::prelude::*;

#[differentiate]
fn f(x: f64) -> f64 {
    x.sine()
}

fn main() {}
