//! A trait's provided method that loops over calls on its receiver, with and without the derive.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.4, -0.9, 1.3];

#[differentiate]
trait Cost {
    fn of(&self, amount: f64) -> f64;

    fn of_all(&self, amounts: &[f64]) -> f64 {
        amounts.iter().map(|&amount| self.of(amount)).sum()
    }
}

struct Fixed { rate: f64 }

#[differentiate]
impl Cost for Fixed {
    fn of(&self, amount: f64) -> f64 { self.rate * amount * amount }
}

#[derive(Differentiable)]
struct Fitted { rate: f64 }

#[differentiate]
impl Cost for Fitted {
    fn of(&self, amount: f64) -> f64 { (self.rate * amount).sin() }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    Fixed { rate: 0.5 }.of_all(x) * Fitted { rate: x[0] }.of_all(x)
}
