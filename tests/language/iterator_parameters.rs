//! Iterator parameters that are advanced by hand or summed; folds and collects of tuples.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[differentiate]
fn differences<I>(mut values: I) -> f64
where
    I: Iterator<Item = f64>,
{
    let Some(mut previous) = values.next() else {
        return 0.0;
    };
    let mut s = 0.0;
    for v in values {
        s += (v - previous).powi(2);
        previous = v;
    }
    s
}

#[differentiate]
fn total<'a>(values: impl Iterator<Item = &'a f64>) -> f64 {
    values.sum()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (lo, hi) = x
        .iter()
        .fold((f64::INFINITY, f64::NEG_INFINITY), |(lo, hi), &v| {
            (lo.min(v), hi.max(v))
        });
    let pairs: Vec<(usize, f64)> = x
        .iter()
        .copied()
        .enumerate()
        .filter(|(_, v)| *v > lo)
        .collect();
    let rows: Vec<Vec<f64>> = (0..2)
        .map(|i| x.iter().map(|v| v * i as f64 + hi).collect())
        .collect();
    let columns: f64 = (0..4)
        .map(|j| rows.iter().map(|r| r[j]).product::<f64>())
        .sum();
    differences(x.iter().map(|v| v * hi)) * total(x.iter().skip(1))
        + pairs.iter().map(|&(i, v)| i as f64 * v).sum::<f64>()
        + columns
}
