//! An operator whose impl lacks the attribute.
use differentiate::prelude::*;

#[derive(Clone, Copy, Differentiable)]
struct Metres(f64);

impl std::ops::Add for Metres {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[differentiate(second_order)]
fn f(a: Metres, b: Metres) -> f64 {
    (a + b).0
}

fn main() {}
