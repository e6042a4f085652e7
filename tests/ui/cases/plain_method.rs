//! A method without the attribute, on a differentiated receiver.
use differentiate::prelude::*;

#[derive(Differentiable)]
struct Point {
    x: f64,
}

impl Point {
    fn norm(&self) -> f64 {
        self.x.abs()
    }
}

#[differentiate(second_order)]
fn f(p: &Point) -> f64 {
    p.norm() * 2.0
}

fn main() {}
