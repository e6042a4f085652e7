//! Chains that must take no item beyond the last that they use.
use differentiate::prelude::*;
use std::iter::{repeat, successors};

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5, 0.9, -0.4, 1.1];

#[differentiate]
fn resumed(x: &[f64]) -> f64 {
    let mut rest = x.iter();
    let none: f64 = rest.by_ref().filter(|v| **v > 0.0).take(0).sum();
    let two: f64 = rest.by_ref().filter(|v| **v > 0.0).take(2).product();
    let mut one = 0.0;
    for v in (&mut rest).map(|v| v * v).skip_while(|v| *v > 2.0).take(1) {
        one += v;
    }
    none + two * one * rest.map(|v| v.sin()).sum::<f64>()
}

#[differentiate]
fn drawn(x: &[f64]) -> f64 {
    let mut draws = 0.0;
    let source = std::iter::repeat_with(|| {
        draws += 1.0;
        draws
    });
    let kept: f64 = source.filter(|v| *v > x[3]).take(2).map(|v| v * x[0]).sum();
    kept * draws
}

#[differentiate]
fn beside_endless(x: &[f64]) -> f64 {
    let powers = successors(Some(1.0), |power| Some(power * x[0]));
    let series: f64 = x.iter().zip(powers).map(|(c, power)| c * power).sum();
    let levels = repeat(0.5).scan(x[2], |level, rate| {
        *level *= rate;
        Some(*level)
    });
    let positive = x.iter().filter(|v| **v > 0.0);
    series * positive.zip(levels).map(|(v, level)| v.cos() - level).sum::<f64>()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    resumed(x) + drawn(x) + beside_endless(x)
}
