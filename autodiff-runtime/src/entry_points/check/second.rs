//! `hvp` against finite differences of `grad`: the same search, on the gradient as the function.

use super::{Checker, Order, Random, Run, Survey, modes};
use alloc::string::String;
use alloc::vec::Vec;
use num_traits::Float;

/// How far a nearby point is, in proportion to each input.
const NEARBY: f64 = 2e-3;

/// At a kink the second derivative is a convention, even where the gradient is smooth, as that of
/// `x.abs().powi(2)` is at 0. So a fault counts only if it shows at a nearby point too.
pub(super) fn findings(run: Run<'_>, inputs: &Survey, value: f64) -> Vec<String> {
    if !modes::CAN_ATTEMPT {
        return Vec::new();
    }
    let mut search = |offset: &[f64]| {
        // A gradient that is not finite has no differences, and a rule may lack the mode.
        Checker::new(&mut *run, Order::Second { offset, value })
            .map_or(Vec::new(), |mut checker| checker.search())
    };
    let findings = search(&[]);
    let mut random = Random(1);
    let shift =
        |&input: &f64| NEARBY * random.weight() * if input.is_normal() { input } else { 1.0 };
    let offset: Vec<f64> = inputs.values.iter().map(shift).collect();
    if findings.is_empty() || search(&offset).is_empty() {
        return Vec::new();
    }
    findings
}

/// How far `product` may be off by rounding alone, for a move of `unit`. An entry of a gradient that
/// cancels to nearly zero keeps the errors of its terms, which the other entries and the value stand in for.
pub(super) fn noise(value: f64, gradient: &[f64], product: &[f64], unit: f64, epsilon: f64) -> f64 {
    let largest = |floats: &[f64]| {
        let finite = floats.iter().filter(|float| float.is_finite());
        finite.fold(0.0, |size: f64, float| size.max(float.abs()))
    };
    Float::sqrt(epsilon) * (largest(product) + largest(gradient) / unit)
        + 64.0 * epsilon * value.abs() / unit / unit
}
