//! A second-order function that calls a first-order one.
use differentiate::prelude::*;

#[differentiate]
fn square(x: f64) -> f64 {
    x * x
}

#[differentiate(second_order)]
fn f(x: f64) -> f64 {
    square(x)
}

fn main() {}
