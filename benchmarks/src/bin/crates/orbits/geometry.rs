use differentiate::prelude::*;
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Default, Differentiable)]
pub struct Vector {
    x: f64,
    y: f64,
    z: f64,
}

#[differentiate]
impl Vector {
    pub fn new(c: &[f64]) -> Self {
        Self {
            x: c[0],
            y: c[1],
            z: c[2],
        }
    }
    pub fn dot(self, o: Self) -> f64 {
        self.x * o.x + self.y * o.y + self.z * o.z
    }
}
#[differentiate]
impl Add for Vector {
    type Output = Self;
    fn add(self, o: Self) -> Self {
        Self {
            x: self.x + o.x,
            y: self.y + o.y,
            z: self.z + o.z,
        }
    }
}
#[differentiate]
impl Sub for Vector {
    type Output = Self;
    fn sub(self, o: Self) -> Self {
        Self {
            x: self.x - o.x,
            y: self.y - o.y,
            z: self.z - o.z,
        }
    }
}
#[differentiate]
impl Mul<f64> for Vector {
    type Output = Self;
    fn mul(self, s: f64) -> Self {
        Self {
            x: self.x * s,
            y: self.y * s,
            z: self.z * s,
        }
    }
}
