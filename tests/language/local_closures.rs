//! Untyped closures, a function in a variable, an iterator advanced in pieces, `Rc` and `Box`.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];
use std::rc::Rc;
const GAIN: f64 = 2.0;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let shared = Rc::new(x.to_vec());
    let square = |v| v * v;
    let act = f64::tanh;
    let clip = |v: f64| -> f64 {
        if v > 1.0 {
            return 1.0 + v.ln();
        }
        v
    };
    let mut it = shared.iter().map(|v| GAIN * v);
    let first = it.next().unwrap();
    let rest: f64 = it.by_ref().take(2).map(clip).sum();
    let boxed = Box::new(square(first));
    let label = if rest > 0.0 { "up" } else { "down" };
    let n = x.iter().filter(|v| **v > 0.0).count() + label.len();
    let best = x
        .iter()
        .map(|v| v.abs())
        .fold(f64::MIN, |a, b| if a > b { a } else { b });
    act(*boxed) * rest
        + it.last().unwrap_or(0.0) * n as f64
        + best
        + (0..x.len())
            .rev()
            .step_by(2)
            .map(|i| x[i] * i as f64)
            .sum::<f64>()
}
