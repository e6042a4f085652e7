//! A plain `&mut dyn Trait` that only compares differentiated values.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3];

trait Halt {
    fn halts_at(&mut self, step: f64) -> bool;
}

impl Halt for f64 {
    fn halts_at(&mut self, step: f64) -> bool { step.abs() < *self }
}

struct Patient { tolerance: f64, turns: usize }

impl Halt for Patient {
    fn halts_at(&mut self, step: f64) -> bool {
        self.turns += 1;
        self.turns > 8 && step.abs() < 2.0 * self.tolerance
    }
}

#[differentiate]
fn heron(a: f64, rule: &mut dyn Halt) -> f64 {
    let mut guess = 1.0;
    loop {
        let next = 0.5 * (guess + a / guess);
        if rule.halts_at(next - guess) {
            return next;
        }
        guess = next;
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut patient = Patient { tolerance: 1e-14, turns: 0 };
    heron(x[0], &mut 1e-14f64) * heron(x[1], &mut patient)
}
