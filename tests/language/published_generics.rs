//! Generic code in the style of published crates, with conversions and a sum left to inference.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];
use num_traits::{Float, FromPrimitive};
use std::iter::Sum;

#[derive(Clone, Copy, Differentiable)]
pub struct Point<T> {
    x: T,
    y: T,
}

#[differentiate]
impl<T: Float> Point<T> {
    fn norm(&self) -> T {
        (self.x * self.x + self.y * self.y).sqrt()
    }
}

#[differentiate]
fn spread<T: Float + FromPrimitive + Sum>(v: &[T]) -> T {
    let n = T::from_usize(v.len()).unwrap();
    let mean = v.iter().copied().sum::<T>() / n;
    let half = T::from_f64(0.5).unwrap();
    let back = T::from(mean.to_f64().unwrap().exp()).unwrap();
    half * v.iter().map(|&e| (e - mean).powi(2)).sum() + back + Point { x: mean, y: v[0] }.norm()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    spread(x)
}
