//! llsq's gradient by hand: many points abreast, with powers recomputed instead of stored.

use super::function::sign;
use multiversion::multiversion;
use std::array::from_fn;

/// Enough independent chains to hide the latency of a multiplication.
const POINTS: usize = 32;
const LANES: usize = 4;

#[multiversion(targets("x86_64+avx2+fma"))]
pub fn gradient(coefficients: &[f64], n: usize) -> Vec<f64> {
    let mut sums = vec![[0.0; LANES]; coefficients.len()];
    for first in (0..n).step_by(POINTS) {
        let t: [f64; POINTS] = from_fn(|i| -1.0 + (2 * (first + i)) as f64 / (n - 1) as f64);
        let mut fitted = [0.0; POINTS];
        for coefficient in coefficients.iter().rev() {
            for i in 0..POINTS {
                fitted[i] = fitted[i] * t[i] + coefficient;
            }
        }
        let mut terms = [0.0; POINTS];
        for i in 0..POINTS.min(n - first) {
            terms[i] = fitted[i] - sign(t[i]);
        }
        for sum in &mut sums {
            for group in terms.as_chunks::<LANES>().0 {
                *sum = from_fn(|lane| sum[lane] + group[lane]);
            }
            for i in 0..POINTS {
                terms[i] *= t[i];
            }
        }
    }
    sums.iter().map(|sum| sum.iter().sum()).collect()
}
