use differentiate::prelude::*;

#[differentiate]
fn total(x: &[f64]) -> f64 { x[0] * x.len() }

fn main() {}
