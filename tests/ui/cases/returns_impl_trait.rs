//! A result whose type is hidden.
use differentiate::prelude::*;

#[differentiate]
fn f(x: f64) -> impl Iterator<Item = f64> {
    [x, x].into_iter()
}

fn main() {}
