//! A `&mut` that is pointed at another variable.
use differentiate::prelude::*;

#[differentiate]
fn f(mut a: f64, mut b: f64) -> f64 {
    let mut target = &mut a;
    *target *= 2.0;
    target = &mut b;
    *target *= 3.0;
    a * b
}

fn main() {}
