//! A parameter that takes a value, or an `Option` of one.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3, -0.4, 0.9, 1.1];

#[differentiate]
fn scaled(v: f64, by: impl Into<Option<f64>>) -> f64 { v * by.into().unwrap_or(2.0) }

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    scaled(x[0], x[1]) * scaled(x[2], None) * scaled(x[3], Some(x[4])) * scaled(x[0], 3.0)
}
