//! A vector type for the binaries, to which this is another crate.

use std::ops::{Add, Mul, Sub};

use differentiate::prelude::*;

#[derive(Clone, Copy, Differentiable)]
pub struct Vector(pub f64, pub f64, pub f64);

#[differentiate]
impl Vector {
    #[inline]
    pub fn dot(self, other: Self) -> f64 {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }
}

#[differentiate]
impl Add for Vector {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

#[differentiate]
impl Sub for Vector {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

#[differentiate]
impl Mul<f64> for Vector {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}
