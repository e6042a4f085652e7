//! Bounds that a function does not apply to differentiated values need no annotated impl.
use differentiate::prelude::*;
use std::ops::Add;

pub const X: &[f64] = &[0.7, 1.3];

#[derive(Clone, Copy, Differentiable)]
struct Metres(f64);

impl Add for Metres {
    type Output = Metres;
    fn add(self, other: Metres) -> Metres { Metres(self.0 + other.0) }
}

impl From<Metres> for f64 {
    fn from(length: Metres) -> f64 { length.0 }
}

#[differentiate]
fn pick<T: Copy + Add<Output = T>>(a: T, b: T, first: bool) -> T { if first { a } else { b } }

#[differentiate]
fn larger<T: Copy + Into<f64>>(a: T, b: T) -> T {
    let (p, q): (f64, f64) = (detach(a).into(), detach(b).into());
    if p > q { a } else { b }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (a, b) = (Metres(x[0]), Metres(x[1]));
    pick(a, b, true).0.sin() * larger(a, b).0
}
