//! Samples the mean and the spread of normal data with `nuts-rs`. With a flat prior on the mean and
//! on the logarithm of the spread, the posterior is known in closed form.

use differentiate::prelude::*;
use nuts_rs::rand::{Rng, SeedableRng, rngs::ChaCha8Rng};
use nuts_rs::{
    Chain, CpuLogpFunc, CpuMath, CpuMathError, DiagNutsSettings, HasDims, LogpError, Settings,
};
use std::collections::HashMap;
use std::fmt;

const DATA: [f64; 12] = [4.1, 5.6, 3.2, 6.8, 5.0, 4.4, 7.3, 2.9, 5.5, 4.8, 6.1, 3.9];
const DRAWS: usize = 20_000;

#[derive(Debug)]
struct Overflow;

#[differentiate]
fn log_density(position: &[f64]) -> Result<f64, Overflow> {
    let (mean, log_spread) = (position[0], position[1]);
    let precision = (-2.0 * log_spread).exp();
    if precision.is_infinite() {
        return Err(Overflow);
    }
    Ok(DATA
        .iter()
        .map(|y| -0.5 * precision * (y - mean).powi(2) - log_spread)
        .sum())
}

struct Posterior;

impl CpuLogpFunc for Posterior {
    type LogpError = Overflow;
    type ExpandedVector = Vec<f64>;
    type FlowParameters = ();

    fn dim(&self) -> usize {
        2
    }

    fn logp(&mut self, position: &[f64], gradient: &mut [f64]) -> Result<f64, Overflow> {
        gradient.fill(0.0);
        log_density::grad_into(position, gradient)
    }

    fn expand_vector<R: Rng + ?Sized>(
        &mut self,
        _: &mut R,
        position: &[f64],
    ) -> Result<Vec<f64>, CpuMathError> {
        Ok(position.to_vec())
    }
}

impl HasDims for Posterior {
    fn dim_sizes(&self) -> HashMap<String, u64> {
        HashMap::from([("unconstrained_parameter".to_owned(), 2)])
    }
}

impl LogpError for Overflow {
    fn is_recoverable(&self) -> bool {
        true
    }
}

impl std::error::Error for Overflow {}

impl fmt::Display for Overflow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the spread is too small")
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let settings = DiagNutsSettings::default();
    let mut chain = settings.new_chain(
        0,
        CpuMath::new(Posterior),
        &mut ChaCha8Rng::seed_from_u64(1),
    )?;
    chain.set_position(&[0.0, 0.0])?;
    let mut draws = Vec::new();
    while draws.len() < DRAWS {
        let (draw, progress) = chain.draw()?;
        draws.extend((!progress.tuning).then_some(draw));
    }

    let count = DATA.len() as f64;
    let mean = DATA.iter().sum::<f64>() / count;
    let variance = DATA.iter().map(|y| (y - mean).powi(2)).sum::<f64>() / (count - 3.0);
    let expectation =
        |of: &dyn Fn(&[f64]) -> f64| draws.iter().map(|draw| of(draw)).sum::<f64>() / DRAWS as f64;
    println!("{:22}{:>8}{:>8}", "", "sampled", "exact");
    for (name, sampled, exact, tolerance) in [
        ("mean", expectation(&|draw| draw[0]), mean, 0.02),
        (
            "variance of the mean",
            expectation(&|draw| (draw[0] - mean).powi(2)),
            variance / count,
            0.015,
        ),
        (
            "variance of the data",
            expectation(&|draw| (2.0 * draw[1]).exp()),
            variance,
            0.06,
        ),
    ] {
        println!("{name:22}{sampled:8.3}{exact:8.3}");
        assert!((sampled - exact).abs() < tolerance);
    }
    Ok(())
}
