use differentiate::prelude::*;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut run = 0.0;
    let total: f64 = x.iter().map(|v| { run += v; run }).take(2).rev().sum();
    total * run
}

fn main() {}
