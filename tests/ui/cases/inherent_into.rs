use differentiate::prelude::*;

#[derive(Differentiable)]
struct Feet(f64);

impl Feet {
    fn into(self) -> Feet { Feet(0.3 * self.0) }
}

#[differentiate]
fn length(x: Feet) -> f64 {
    let converted: Feet = x.into();
    converted.0
}

fn main() {}
