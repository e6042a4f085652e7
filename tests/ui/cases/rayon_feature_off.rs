use differentiate::prelude::*;
use rayon::prelude::*;

#[differentiate]
fn squares(x: &[f64]) -> f64 {
    x.par_iter().map(|v| v * v).sum()
}

#[differentiate]
fn rayon_on_constants(x: f64) -> f64 {
    x * (0..9).into_par_iter().map(f64::from).sum::<f64>()
}

fn main() {}
