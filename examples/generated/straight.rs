use differentiate::prelude::*;

/// A straight line of arithmetic.
#[differentiate]
pub fn wave(w: f64, x: f64) -> f64 {
    let phase = w * x + 0.5;
    w * phase.sin()
}
