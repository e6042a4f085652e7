//! Functions that become much code once their callees are inlined.

use crate::numbers;
use crate::support::{assert_close, numeric_gradient};
use differentiate::prelude::*;

#[differentiate]
fn once(x: &[f64], s: f64) -> f64 {
    0.9 * s + x.iter().map(|x| (x * s).sin()).sum::<f64>() / 400.0
}

#[differentiate]
fn four_times(x: &[f64], s: f64) -> f64 {
    once(x, once(x, once(x, once(x, s))))
}

#[differentiate]
fn sixteen_times(x: &[f64], s: f64) -> f64 {
    four_times(x, four_times(x, four_times(x, four_times(x, s))))
}

#[differentiate]
fn large(x: &[f64]) -> f64 {
    sixteen_times(
        x,
        sixteen_times(x, sixteen_times(x, sixteen_times(x, x[0]))),
    )
}

#[differentiate]
fn too_large(x: &[f64]) -> f64 {
    large(x) + large(&x[1..]) + large(&x[2..]) + large(&x[3..])
}

#[test]
fn a_large_function_does_without_lanes() {
    judge!(large, numbers());
}

#[test]
fn past_the_budget_only_the_parts_are_fast() {
    let x = numbers();
    assert_close(&too_large::grad(&x), &numeric_gradient(too_large, &x));
    let reason = too_large::FAST_PATH.unwrap_err();
    assert!(
        cfg!(debug_assertions) || reason.contains("budget"),
        "{reason}"
    );
}
