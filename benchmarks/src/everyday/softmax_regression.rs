//! Multiclass cross-entropy with weight decay: wrt on two parameters, chunks zipped with biases, fold with f64::max.
use differentiate::prelude::*;

pub const CLASSES: usize = 10;
pub const FEATURES: usize = 32;

#[differentiate]
fn log_sum_exp(z: &[f64]) -> f64 {
    let top = z.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    top + z.iter().map(|v| (v - top).exp()).sum::<f64>().ln()
}

#[differentiate(wrt(w, b))]
fn loss(w: &[f64], b: &[f64], data: &[(Vec<f64>, usize)], decay: f64) -> f64 {
    let mut total = 0.0;
    for (features, label) in data {
        let logits: Vec<f64> = w
            .chunks(features.len())
            .zip(b)
            .map(|(row, bias)| bias + row.iter().zip(features).map(|(w, v)| w * v).sum::<f64>())
            .collect();
        total += log_sum_exp(&logits) - logits[*label];
    }
    total / data.len() as f64 + decay * w.iter().map(|w| w * w).sum::<f64>()
}

#[differentiate(wrt(x))]
pub fn f(x: &[f64], data: &[(Vec<f64>, usize)]) -> f64 {
    loss(
        &x[..CLASSES * FEATURES],
        &x[CLASSES * FEATURES..],
        data,
        1e-2,
    )
}
