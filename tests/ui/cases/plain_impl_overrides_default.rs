//! A plain impl overrides a provided method of an annotated trait.
use differentiate::prelude::*;

#[differentiate]
trait Response {
    fn to(&self, input: f64) -> f64 {
        input
    }
}

#[derive(Differentiable)]
struct Quadratic;

impl Response for Quadratic {
    fn to(&self, input: f64) -> f64 {
        input * input
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    Quadratic.to(x[0]) * x[1] + x[2]
}

fn main() {}
