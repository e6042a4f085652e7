//! Electronics: the gain of an RLC ladder, on a complex type with operator impls.
use differentiate::prelude::*;
use std::ops::{Add, Div, Mul};

pub const X: &[f64] = &[0.8, 1.2, 0.5, 2.0];

#[derive(Clone, Copy, Debug, Differentiable)]
struct Complex {
    re: f64,
    im: f64,
}

#[differentiate]
impl Complex {
    fn new(re: f64, im: f64) -> Self {
        Self { re, im }
    }

    fn norm_sqr(self) -> f64 {
        self.re * self.re + self.im * self.im
    }
}

#[differentiate]
impl From<f64> for Complex {
    fn from(re: f64) -> Self {
        Self::new(re, 0.0)
    }
}

#[differentiate]
impl Add for Complex {
    type Output = Self;
    fn add(self, rhs: Self) -> Self::Output {
        Self::new(self.re + rhs.re, self.im + rhs.im)
    }
}

#[differentiate]
impl Mul for Complex {
    type Output = Self;
    fn mul(self, rhs: Self) -> Self {
        let Self { re: a, im: b } = self;
        Self::new(a * rhs.re - b * rhs.im, a * rhs.im + b * rhs.re)
    }
}

#[differentiate]
impl Div<Complex> for f64 {
    type Output = Complex;
    fn div(self, rhs: Complex) -> Complex {
        let scale = self / rhs.norm_sqr();
        Complex::new(rhs.re * scale, -rhs.im * scale)
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let &[inductance, capacitance, loss, load] = x else {
        panic!("expected four components, got {}", x.len())
    };
    let mut decibels = 0.0;
    for omega in [0.5, 1.0, 2.0] {
        let mut voltage = Complex::from(1.0);
        let mut current = 1.0 / Complex::from(load);
        for _ in 0..3 {
            current = current + voltage * Complex::new(0.0, omega * capacitance);
            voltage = voltage + current * Complex::new(loss, omega * inductance);
        }
        decibels -= 10.0 * voltage.norm_sqr().log10();
    }
    decibels
}
