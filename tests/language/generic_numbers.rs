//! Type parameters that are numbers or sequences by other bounds than `Float`.
use differentiate::prelude::*;
use std::ops::{Add, AddAssign, Mul, Neg};

pub const X: &[f64] = &[0.7, 1.3];

#[differentiate]
trait Scalar: Copy + Add<Output = Self> + Mul<Output = Self> {
    fn root(self) -> Self;

    fn squared(self) -> Self {
        self * self
    }
}

#[differentiate]
impl Scalar for f64 {
    fn root(self) -> Self {
        self.sqrt()
    }
}

#[differentiate]
fn length<S: Scalar>(a: S, b: S) -> S {
    (a * a + b.squared()).root()
}

#[differentiate]
fn dot<T: Copy + AddAssign + Mul<Output = T> + Neg<Output = T>>(a: &[T], mut total: T) -> T {
    for i in 0..a.len() {
        total += -a[i] * a[i];
    }
    total
}

#[derive(Clone, Copy, Differentiable)]
struct Phase(f64, f64);

#[differentiate]
impl Add for Phase {
    type Output = Phase;
    fn add(self, other: Phase) -> Phase {
        Phase(self.0 + other.0, self.1 + other.1)
    }
}

#[differentiate]
impl Mul<f64> for Phase {
    type Output = Phase;
    fn mul(self, by: f64) -> Phase {
        Phase(self.0 * by, self.1 * by)
    }
}

#[differentiate]
trait System {
    type State: Copy + Add<Output = Self::State> + Mul<f64, Output = Self::State>;
    fn slope(&self, y: Self::State) -> Self::State;
}

#[derive(Differentiable)]
struct Pendulum(f64);

#[differentiate]
impl System for Pendulum {
    type State = Phase;
    fn slope(&self, y: Phase) -> Phase {
        Phase(y.1, -self.0 * y.0.sin())
    }
}

#[differentiate]
fn euler<S: System>(system: &S, y: S::State, h: f64) -> S::State {
    y + system.slope(y) * h
}

#[differentiate]
fn series(t: impl Into<f64>, terms: impl IntoIterator<Item = f64>) -> f64 {
    let (t, mut total): (f64, f64) = (t.into(), 0.0);
    for term in terms {
        total = total * t + term;
    }
    total
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let next = euler(&Pendulum(x[0]), Phase(x[1], 0.5), x[0]);
    length(next.0, next.1) * dot(x, x[0]) + series(2u8, [x[0], x[1] * x[0]]) + series(x[1], (1..4).map(f64::from))
}
