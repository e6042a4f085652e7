//! Straight-line loops that overwrite the elements they read with constants.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (mut bins, mut total) = (x.to_vec(), 0.0);
    for bin in bins.iter_mut().take(2) {
        total += std::mem::take(&mut *bin);
    }
    for i in 1..3 {
        total += bins[i] * bins[i];
        bins[i] = 0.5;
    }
    total * bins.iter().map(|bin| bin.cos()).sum::<f64>()
}
