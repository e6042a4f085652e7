//! A method of std that has no derivative.
use differentiate::prelude::*;

#[differentiate]
fn f(x: &[f64]) -> f64 {
    let rest = x.strip_prefix(&[1.0]).unwrap();
    rest[0]
}

fn main() {}
