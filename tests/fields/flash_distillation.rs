//! Chemical engineering: a Rachford-Rice flash, with errors that carry no numbers.
use differentiate::prelude::*;

pub const X: &[f64] = &[368.5, 1.0, 0.45];

const ANTOINE: [(f64, f64, f64); 2] = [(4.018, 1203.8, -53.2), (4.078, 1343.9, -53.8)];

#[derive(Debug)]
enum FlashError {
    SinglePhase,
    NoConvergence { iterations: usize },
}

#[differentiate]
fn vapour_fraction(feed: &[f64], ratios: &[f64]) -> Result<f64, FlashError> {
    if ratios.iter().all(|&k| k > 1.0) || !ratios.iter().any(|&k| k > 1.0) {
        return Err(FlashError::SinglePhase);
    }
    let mut beta = 0.5;
    for _ in 0..40 {
        let (residual, slope) = feed.iter().zip(ratios).fold((0.0, 0.0), |(r, s), (z, k)| {
            let term = (k - 1.0) / (1.0 + beta * (k - 1.0));
            (r + z * term, s - z * term * term)
        });
        beta -= residual / slope;
        if f64::abs(residual) < 1e-13 {
            return Ok(beta);
        }
    }
    Err(FlashError::NoConvergence { iterations: 40 })
}

#[differentiate]
fn light_recovery(temperature: f64, pressure: f64, light: f64) -> Result<f64, FlashError> {
    let ratios = ANTOINE.map(|(a, b, c)| 10f64.powf(a - b / (temperature + c)) / pressure);
    let beta = vapour_fraction(&[light, 1.0 - light], &ratios)?;
    Ok(beta * ratios[0] / (1.0 + beta * (ratios[0] - 1.0)))
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    match light_recovery(x[0], x[1], x[2]) {
        Ok(recovery) => recovery,
        Err(FlashError::SinglePhase) => 0.0,
        Err(FlashError::NoConvergence { iterations }) => panic!("stuck after {iterations} steps"),
    }
}
