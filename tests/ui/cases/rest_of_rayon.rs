use differentiate::prelude::*;
use rayon::prelude::*;

#[differentiate]
fn collected(x: &[f64]) -> Vec<f64> {
    x.par_iter().map(|v| v * v).collect()
}

#[differentiate]
fn written(x: f64, out: &mut [f64]) {
    out.par_iter_mut().for_each(|o| *o = x);
}

#[differentiate]
fn written_through_zip(x: &[f64]) -> f64 {
    let mut out = vec![0.0; 3];
    let total: f64 = x.par_iter().zip(&mut out).map(|(v, o)| { *o = *v; *v }).sum();
    total + out[0]
}

#[differentiate]
fn reduced(x: &[f64]) -> f64 {
    x.par_iter().copied().reduce(|| 0.0, f64::max)
}

#[differentiate]
fn filtered(x: &[f64]) -> f64 {
    x.par_iter().filter(|v| **v > 0.0).map(|v| v.ln()).sum()
}

#[differentiate]
fn filtered_constants(x: &[f64]) -> f64 {
    (0..9usize).into_par_iter().filter(|i| i % 2 == 0).map(|i| x[i]).sum()
}

#[differentiate]
fn stored(x: &[f64]) -> f64 {
    let squares = x.par_iter().map(|v| v * v);
    squares.sum()
}

#[differentiate]
fn sorted(x: &mut [f64]) {
    x.par_sort_by(f64::total_cmp);
}

#[differentiate]
fn joined(x: f64) -> f64 {
    let (a, b) = rayon::join(|| x.sin(), || x.cos());
    a * b
}

fn main() {}
