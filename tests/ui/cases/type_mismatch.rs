//! A plain type error.
use differentiate::prelude::*;

#[differentiate(second_order)]
fn f(x: f64) -> f64 {
    let count: usize = 2.5;
    x * count as f64
}

fn main() {}
