//! A rule that does not say what it is for.
use differentiate::prelude::*;

#[derivative]
fn slope(x: f64) -> f64 {
    x
}

fn main() {}
