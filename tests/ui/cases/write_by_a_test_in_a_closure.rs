use differentiate::prelude::*;

#[derive(Differentiable)]
struct Step(f64);

impl Step {
    fn has_shrunk(&mut self) -> bool {
        self.0 *= 0.5;
        true
    }
}

#[differentiate]
fn shrunk(x: f64) -> f64 {
    let mut step = Step(x);
    let mut shrink = || step.has_shrunk();
    if shrink() { step.0 } else { 0.0 }
}

fn main() {}
