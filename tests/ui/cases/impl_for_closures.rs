use differentiate::prelude::*;

#[differentiate]
trait System {
    fn slope(&self, y: f64) -> f64;
}

#[differentiate]
impl<F: Fn(f64) -> f64> System for F {
    fn slope(&self, y: f64) -> f64 { self(y) }
}

#[differentiate]
fn step(system: &impl System, y: f64) -> f64 { y + 0.1 * system.slope(y) }

#[differentiate]
fn decay(rate: f64) -> f64 { step(&|y: f64| -rate * y, 2.0) }

fn main() {}
