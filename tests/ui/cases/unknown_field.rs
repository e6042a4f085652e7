//! A misspelt field.
use differentiate::prelude::*;

#[derive(Differentiable)]
struct Point {
    x: f64,
}

#[differentiate]
fn f(p: &Point) -> f64 {
    p.y * p.x
}

fn main() {}
