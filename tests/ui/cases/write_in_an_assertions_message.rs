use differentiate::prelude::*;

#[differentiate]
fn halved(value: &mut f64) -> f64 {
    *value *= 0.5;
    *value
}

#[differentiate]
fn checked(mut x: f64) -> f64 {
    assert!(x > 0.0, "half of it is {}", halved(&mut x));
    x
}

fn main() {}
