//! Closures that capture differentiated values, erased to Box<dyn Fn> and called with a constant.
use differentiate::prelude::*;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (a, b) = (x[0], x[1]);
    let mut stages: Vec<Box<dyn Fn(f64) -> f64>> = Vec::new();
    stages.push(Box::new(move |t| a * t + b));
    stages.push(Box::new(f64::sin));
    stages[1](stages[0](2.0)) * x[2]
}

fn main() {}
