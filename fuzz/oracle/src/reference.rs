//! The right value and derivatives at one point, and how far from them rounding can lead.

use crate::{Dual, watch};

/// Room for cancellation, as a share of the largest intermediate result of the same order.
const CANCELLATION: f64 = 1e-13;
/// A few roundings. What moving the inputs this much does to a result, rounding can do as well.
const NUDGE: f64 = 4e-15;

#[derive(Default)]
pub struct Reference {
    pub value: f64,
    pub gradient: Vec<f64>,
    /// Row-major.
    pub hessian: Vec<f64>,
    peak: [f64; 3],
    /// For each order, how far the results move when the inputs are nudged.
    drift: [f64; 3],
    tolerance: f64,
}

impl Reference {
    /// `None` at a kink, or if anything on the way is not finite.
    pub fn at(x: &[f64], oracle: fn(&[Dual]) -> Dual, tolerance: f64) -> Option<Self> {
        let here = Self::evaluate(x, oracle)?;
        let nudged: Vec<f64> = x.iter().map(|x| x * (1.0 + NUDGE)).collect();
        let nearby = Self::evaluate(&nudged, oracle)?;
        let distance = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum();
        let drift = [
            distance(&[here.value], &[nearby.value]),
            distance(&here.gradient, &nearby.gradient),
            distance(&here.hessian, &nearby.hessian),
        ];
        Some(Self {
            drift,
            tolerance,
            ..here
        })
    }

    fn evaluate(x: &[f64], oracle: fn(&[Dual]) -> Dual) -> Option<Self> {
        let mut reference = Self::default();
        let seen = watch::during(|| {
            for row in 0..x.len() {
                for column in 0..x.len() {
                    let seeded = |k| Dual::new(x[k], [k == row, k == column].map(f64::from), 0.0);
                    let result = oracle(&(0..x.len()).map(seeded).collect::<Vec<_>>());
                    reference.hessian.push(result.second);
                    if row == column {
                        reference.value = result.value;
                        reference.gradient.push(result.first[0]);
                    }
                }
            }
        });
        reference.peak = seen.peak;
        (!seen.kink && !seen.non_finite).then_some(reference)
    }

    pub fn agree(&self, order: usize, actual: &[f64], expected: &[f64]) -> bool {
        let rounding = CANCELLATION * self.peak[order] + 10.0 * self.drift[order];
        let close = |(actual, expected): (&f64, &f64)| {
            let room = self.tolerance * (1.0 + expected.abs()) + rounding;
            (actual - expected).abs() <= room
        };
        actual.len() == expected.len() && actual.iter().zip(expected).all(close)
    }
}
