//! A plain type error in a differentiated call.
use differentiate::prelude::*;

#[differentiate]
fn square(x: f64) -> f64 {
    x * x
}

#[differentiate]
fn f(x: f32) -> f64 {
    square(x)
}

fn main() {}
