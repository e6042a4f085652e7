//! A `Duration` is a constant, as an integer is.
use differentiate::prelude::*;
use std::time::Duration;

pub const X: &[f64] = &[0.3, 0.7];

#[differentiate]
fn distance(speed: f64, time: Duration) -> f64 { speed * time.as_secs_f64() }

#[differentiate]
pub fn f(x: &[f64]) -> f64 { distance(x[0], Duration::from_millis(1500)) * x[1] }
