use differentiate::prelude::*;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut run = x[0];
    let sums = x.iter().map(move |v| { run += v; run });
    let mean = sums.clone().sum::<f64>() / 4.0;
    sums.map(|s| (s - mean) * (s - mean)).sum::<f64>()
}

fn main() {}
