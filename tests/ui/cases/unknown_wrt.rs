//! A name in `wrt` that is no parameter.
use differentiate::prelude::*;

#[differentiate(wrt(y))]
fn f(x: f64) -> f64 {
    x * x
}

fn main() {}
