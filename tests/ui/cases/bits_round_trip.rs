//! A sign flip done on the bit pattern: the value passes through an integer yet still depends smoothly on the input.
use differentiate::prelude::*;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let bits = x[0].to_bits();
    f64::from_bits(bits ^ (1 << 63)) * x[1] + x[2]
}

fn main() {}
