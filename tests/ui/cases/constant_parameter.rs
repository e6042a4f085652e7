//! A differentiated value passed to a parameter outside `wrt`.
use differentiate::prelude::*;

#[differentiate(second_order, wrt(x))]
fn scaled(x: f64, gain: f64) -> f64 {
    x * gain
}

#[differentiate(second_order)]
fn f(x: f64) -> f64 {
    scaled(x, x)
}

fn main() {}
