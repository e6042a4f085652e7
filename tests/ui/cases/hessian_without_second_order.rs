//! Second derivatives of a function that did not ask for them.
use differentiate::prelude::*;

#[differentiate]
fn f(x: f64) -> f64 {
    x * x
}

fn main() {
    f::hessian(1.0);
}
