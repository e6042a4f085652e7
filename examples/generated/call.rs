use differentiate::prelude::*;

#[differentiate]
fn square(x: f64) -> f64 {
    x * x
}

/// A callee returns its own pullback.
#[differentiate]
pub fn distance(x: f64, y: f64) -> f64 {
    let a: f64 = square(x);
    let b: f64 = square(y);
    (a + b).sqrt()
}
