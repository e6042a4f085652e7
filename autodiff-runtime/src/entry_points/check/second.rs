//! `hvp` against finite differences of `grad`: the same search, on the gradient as the function.

use super::checker::Checker;
use super::random::Random;
use super::trial::{Order, Run, Survey};
use crate::entry_points::modes;
use alloc::string::String;
use alloc::vec::Vec;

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
