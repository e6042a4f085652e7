//! Explicit heat equation with temperature-dependent diffusivity: two buffers exchanged by mem::swap.
use differentiate::prelude::*;
use std::mem;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let alpha = x[0];
    let mut u = x[1..].to_vec();
    let mut next = u.clone();
    let n = u.len();
    for _step in 0..1000 {
        for i in 1..n - 1 {
            let k = alpha * (1.0 + 0.1 * u[i]);
            next[i] = u[i] + k * (u[i - 1] - 2.0 * u[i] + u[i + 1]);
        }
        next[n - 1] = next[n - 2];
        mem::swap(&mut u, &mut next);
    }
    u.iter().map(|t| (t - 0.25).powi(2)).sum()
}
