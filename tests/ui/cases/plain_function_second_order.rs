//! One mistake gives one message, however many modes are compiled.
use differentiate::prelude::*;

fn square(x: f64) -> f64 {
    x * x
}

#[differentiate(second_order)]
fn f(x: f64) -> f64 {
    square(x).sin()
}

fn main() {}
