//! Operators in every shape that an impl can have: generic, on references, with large pullbacks, and recursive.
use differentiate::prelude::*;
use num_traits::Float;
use std::ops::{Add, Div, Mul, MulAssign, Neg, Sub};

#[derive(Clone, Copy, Differentiable)]
pub struct Tuple<T, const N: usize>([T; N]);

#[differentiate]
impl<const N: usize, T: Float> Mul for Tuple<T, N> {
    type Output = Self;
    fn mul(self, other: Self) -> Self {
        Tuple(std::array::from_fn(|i| self.0[i] * other.0[(i + 1) % N]))
    }
}

#[derive(Clone, Copy, Differentiable)]
pub struct Plane {
    x: f64,
    y: f64,
}

#[differentiate]
impl<'a> Add<&'a Plane> for &'a Plane {
    type Output = Plane;
    fn add(self, other: &'a Plane) -> Plane {
        Plane { x: self.x.sin() + other.x * other.y, y: self.y.exp() + other.y.cos() }
    }
}

#[differentiate]
impl Sub<&Plane> for Plane {
    type Output = Plane;
    fn sub(self, other: &Plane) -> Plane {
        Plane { x: self.x - other.x, y: self.y - other.y }
    }
}

#[differentiate]
impl Neg for Plane {
    type Output = Plane;
    fn neg(self) -> Plane {
        Plane { x: -self.x, y: -self.y * self.x }
    }
}

#[differentiate]
impl MulAssign<f64> for Plane {
    fn mul_assign(&mut self, factor: f64) {
        self.x *= factor;
        self.y *= factor * factor;
    }
}

#[differentiate]
impl Div<u32> for Plane {
    type Output = Plane;
    fn div(mut self, halvings: u32) -> Plane {
        if halvings == 0 {
            return self;
        }
        self *= 0.5 * self.x;
        self / (halvings - 1)
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut point = Plane { x: x[0], y: x[1] };
    let other = Plane { x: x[2], y: x[0] };
    for _ in 0..3 {
        point = -(&point + &other) - &other;
        point *= 0.3 * x[1];
    }
    let (point, tuple) = (point / 2, Tuple([x[0], x[1], x[2]]));
    point.x + point.y + (tuple * tuple * tuple).0[1]
}

pub const X: &[f64] = &[0.7, 1.3, -0.4];
