//! A type's own plain sin, where Deref would also reach the float's.
use differentiate::prelude::*;

#[derive(Clone, Copy, Differentiable)]
struct Degrees(f64);

impl Degrees {
    fn sin(self) -> f64 {
        self.0.to_radians().sin()
    }
}

impl std::ops::Deref for Degrees {
    type Target = f64;

    fn deref(&self) -> &f64 {
        &self.0
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let angle = Degrees(100.0 * x[0]);
    let height = angle.sin();
    height * x[1] + x[2]
}

fn main() {}
