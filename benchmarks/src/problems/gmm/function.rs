//! gmm: the log posterior of a mixture of `k` Gaussians in `d` dimensions, given `n` points.

use differentiate::prelude::*;
use std::f64::consts::{PI, SQRT_2, TAU};

/// The Wishart prior on each component's precision matrix.
pub struct Prior {
    pub gamma: f64,
    pub m: usize,
}

#[differentiate(second_order)]
fn log_sum_exp(values: &[f64]) -> f64 {
    let mut largest = f64::NEG_INFINITY;
    for &value in values {
        largest = largest.max(value);
    }
    largest + values.iter().map(|v| (v - largest).exp()).sum::<f64>().ln()
}

#[differentiate(second_order)]
fn squared_norm(values: &[f64]) -> f64 {
    values.iter().map(|v| v * v).sum()
}

/// Component `c` has log weight `alpha[c]`, mean `mu[c]`, and a lower triangular factor of its
/// precision with `exp(q[c])` on the diagonal and `l[c]` below it, one column after another.
#[differentiate(second_order, wrt(alpha, mu, q, l))]
pub fn log_posterior(
    alpha: &[f64],
    mu: &[f64],
    q: &[f64],
    l: &[f64],
    points: &[f64],
    prior: &Prior,
) -> f64 {
    let k = alpha.len();
    let d = mu.len() / k;
    let n = points.len() / d;
    let diagonals: Vec<f64> = q.iter().map(|q| q.exp()).collect();
    let mut log_determinants = vec![0.0; k];
    for c in 0..k {
        log_determinants[c] = q[c * d..(c + 1) * d].iter().sum::<f64>();
    }

    let mut centred = vec![0.0; d];
    let mut whitened = vec![0.0; d];
    let mut terms = vec![0.0; k];
    let mut likelihood = 0.0;
    for point in points.chunks_exact(d) {
        for c in 0..k {
            let mean = &mu[c * d..(c + 1) * d];
            let diagonal = &diagonals[c * d..(c + 1) * d];
            for j in 0..d {
                centred[j] = point[j] - mean[j];
                whitened[j] = diagonal[j] * centred[j];
            }
            for j in 0..d {
                let start = c * d * (d - 1) / 2 + j * (2 * d - j - 1) / 2;
                let column = &l[start..start + d - j - 1];
                let along = centred[j];
                for (sum, entry) in whitened[j + 1..].iter_mut().zip(column) {
                    *sum += entry * along;
                }
            }
            terms[c] = alpha[c] + log_determinants[c] - 0.5 * squared_norm(&whitened);
        }
        likelihood += log_sum_exp(&terms);
    }

    let log_prior = prior.m as f64 * log_determinants.iter().sum::<f64>()
        - 0.5 * prior.gamma.powi(2) * (squared_norm(&diagonals) + squared_norm(l));
    let constant = k as f64 * prior.log_normaliser(d) - 0.5 * (n * d) as f64 * TAU.ln();
    likelihood - n as f64 * log_sum_exp(alpha) + log_prior + constant
}

impl Prior {
    fn log_normaliser(&self, d: usize) -> f64 {
        let freedom = d + self.m + 1;
        let log_multivariate_gamma = (d * (d - 1)) as f64 / 4.0 * PI.ln()
            + (0..d).map(|j| log_gamma_of_half(freedom - j)).sum::<f64>();
        (freedom * d) as f64 * (self.gamma / SQRT_2).ln() - log_multivariate_gamma
    }
}

/// `ln Γ(n / 2)` for a positive `n`.
fn log_gamma_of_half(n: usize) -> f64 {
    match n {
        1 => 0.5 * PI.ln(),
        2 => 0.0,
        _ => (n as f64 / 2.0 - 1.0).ln() + log_gamma_of_half(n - 2),
    }
}
