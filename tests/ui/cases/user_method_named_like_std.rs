//! A plain trait gives the user's own type a sin method that works in degrees, which the rule for f64::sin would get wrong.
use differentiate::prelude::*;

#[derive(Clone, Copy, Debug, Differentiable)]
struct Degrees(f64);

trait Trig {
    fn sin(self) -> f64;
}

impl Trig for Degrees {
    fn sin(self) -> f64 {
        self.0.to_radians().sin()
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let angle = Degrees(100.0 * x[0]);
    let height = angle.sin();
    height * x[1] + x[2]
}

fn main() {}
