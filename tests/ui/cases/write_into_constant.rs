//! A differentiated value written into a `&mut` parameter outside `wrt`.
use differentiate::prelude::*;

#[differentiate(wrt(x))]
fn f(x: f64, log: &mut [f64]) -> f64 {
    log[0] = x;
    log[0] * x
}

fn main() {}
