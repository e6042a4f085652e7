//! A map with `&str` keys as a parameter, `and_modify`, and an annotated `TryFrom`.
use differentiate::prelude::*;
use std::collections::HashMap;

pub const X: &[f64] = &[0.7, 1.3, 0.4];

#[derive(Differentiable)]
struct Logarithm(f64);

#[differentiate]
impl TryFrom<f64> for Logarithm {
    type Error = &'static str;

    fn try_from(value: f64) -> Result<Self, &'static str> {
        if value > 0.0 { Ok(Logarithm(value.ln())) } else { Err("not positive") }
    }
}

#[differentiate]
fn ratio(totals: &HashMap<&str, f64>) -> f64 { totals["low"] / totals["high"] }

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut totals: HashMap<&str, f64> = HashMap::new();
    for &value in x {
        let class = if value < 1.0 { "low" } else { "high" };
        totals.entry(class).and_modify(|total| *total *= value).or_insert(value.sin());
    }
    totals.entry("high").and_modify(|total| *total += x[0]);
    ratio(&totals) * Logarithm::try_from(x[1]).unwrap().0
}
