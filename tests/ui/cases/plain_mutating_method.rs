//! A method without the attribute that changes its receiver.
use differentiate::prelude::*;

#[derive(Differentiable)]
struct Point {
    x: f64,
}

impl Point {
    fn double(&mut self) {
        self.x *= 2.0;
    }
}

#[differentiate]
fn f(p: &mut Point) -> f64 {
    p.double();
    p.x
}

fn main() {}
