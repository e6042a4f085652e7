//! Iterators that are returned, split or summed as options, and other parts in combination.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3, 0.4, 1.1];

#[derive(Differentiable)]
struct Weights {
    gain: f64,
    each: Vec<f64>,
}

#[differentiate]
impl Weights {
    fn scaled(&self) -> impl Iterator<Item = f64> + '_ {
        self.each.iter().map(|weight| weight * self.gain)
    }
}

#[differentiate]
fn diagonal(matrix: &[f64], size: usize) -> impl Iterator<Item = &f64> {
    let stride = size + 1;
    matrix.iter().step_by(stride)
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (low, high): (Vec<f64>, Vec<f64>) = x.iter().partition(|value| **value < 1.0);
    let logs = x.iter().map(|value| (*value > 0.0).then(|| value.ln())).sum::<Option<f64>>();
    let (short, long) = ([low[0]], [low[1], high[0]]);
    let chosen: &[f64] = match x.len() {
        1 => &short,
        _ => &long,
    };

    let mut weights = Weights { gain: chosen.iter().rfold(0.0, |sum, c| sum * x[3] + c), each: high };
    let scale = move |value: f64| value * weights.gain;
    weights.gain += 1.0;
    for weight in &mut weights.each {
        *weight = scale(*weight);
    }

    let mut grown = x[0];
    let limit = #[checkpoint]
    loop {
        if grown > 4.0 {
            break grown * x[1];
        }
        grown *= 1.0 + x[2];
    };
    weights.scaled().sum::<f64>() * diagonal(x, 2).map(|value| value.sin()).product::<f64>() + logs.unwrap() * limit
}
