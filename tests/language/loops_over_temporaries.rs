//! Loops over constant data that a call returns and no variable holds.
use differentiate::prelude::*;
use std::collections::BTreeMap;

pub const X: &[f64] = &[0.3, -1.2, 0.7];

fn samples() -> Vec<(usize, f64)> {
    (0..7).map(|k| (k % 3, 0.4 * k as f64)).collect()
}

fn weights() -> BTreeMap<usize, f64> {
    BTreeMap::from([(0, 0.5), (2, 1.5)])
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for batch in samples().chunks(3) {
        for &(at, time) in batch {
            total += (x[at] * time).sin();
        }
    }
    for (&at, weight) in weights().iter().rev() {
        total *= weight + x[at];
    }
    for (v, (_, time)) in x.iter().zip(samples().iter().skip(1)) {
        total += v * v * time;
    }
    total
}
