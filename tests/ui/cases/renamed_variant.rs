use differentiate::prelude::*;

#[derive(Differentiable)]
enum Shape { Circle(f64), Square(f64) }

use Option::Some as Just;
use Shape::Circle as Square;

#[differentiate]
fn radius(shape: &Shape) -> f64 {
    match shape { Square(radius) => *radius, _ => 0.0 }
}

#[differentiate]
fn held(x: f64) -> f64 {
    match Some(x) { Just(held) => held, None => 0.0 }
}

fn main() {}
