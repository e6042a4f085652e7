//! A vector type and a trait, whose fields and tables are private to this file.

use differentiate::prelude::*;
use std::ops::{Mul, Sub};

static WEIGHTS: [f64; 3] = [0.5, 1.25, 2.0];

#[derive(Clone, Copy, Differentiable)]
pub struct Point {
    x: f64,
    y: f64,
}

#[differentiate]
impl Point {
    pub fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub fn square(self) -> f64 {
        self.x * self.x + self.y * self.y
    }
}

#[differentiate]
impl Sub for Point {
    type Output = Point;

    fn sub(self, other: Point) -> Point {
        Point::new(self.x - other.x, self.y - other.y)
    }
}

#[differentiate]
impl Mul<f64> for Point {
    type Output = Point;

    fn mul(self, scale: f64) -> Point {
        Point::new(self.x * scale, self.y * scale)
    }
}

#[differentiate]
pub trait Potential {
    fn at(&self, square: f64) -> f64;

    fn between(&self, a: Point, b: Point) -> f64 {
        self.at((a - b).square())
    }
}

#[derive(Differentiable)]
pub struct Well {
    depth: f64,
}

impl Well {
    pub fn of_depth(depth: f64) -> Self {
        Self { depth }
    }
}

#[differentiate]
impl Potential for Well {
    fn at(&self, square: f64) -> f64 {
        -self.depth * (-square).exp()
    }
}

pub fn weight(position: usize) -> f64 {
    WEIGHTS[position.rem_euclid(3)] / f64::from(position.next_power_of_two().ilog2() + 1)
}
