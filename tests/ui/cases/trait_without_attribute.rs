use differentiate::prelude::*;

trait Response {
    fn to(&self, x: f64) -> f64;
}

#[derive(Differentiable)]
struct Gain(f64);

#[differentiate]
impl Response for Gain {
    fn to(&self, x: f64) -> f64 { self.0 * x }
}

#[differentiate]
fn respond(x: f64) -> f64 { Gain(x).to(x) }

fn main() {}
