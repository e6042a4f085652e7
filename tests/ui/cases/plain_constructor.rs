//! An associated function without the attribute.
use differentiate::prelude::*;

#[derive(Differentiable)]
struct Point {
    x: f64,
}

impl Point {
    fn new(x: f64) -> Self {
        Self { x }
    }
}

#[differentiate]
fn f(x: f64) -> f64 {
    Point::new(x).x
}

fn main() {}
