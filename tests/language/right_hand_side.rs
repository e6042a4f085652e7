//! A closure that takes slices and writes to one; iterators and vectors passed as `impl Iterator`.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[differentiate]
fn euler<F: Fn(f64, &[f64], &mut [f64])>(rhs: F, y: &mut Vec<f64>, steps: usize) {
    let mut dy = vec![0.0; y.len()];
    for s in 0..steps {
        rhs(s as f64, y, &mut dy);
        for (y, d) in y.iter_mut().zip(&dy) {
            *y += 0.1 * d;
        }
    }
}

#[differentiate]
fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (mut s, mut n) = (0.0, 0);
    for v in values {
        s += v;
        n += 1;
    }
    s / n as f64
}

#[differentiate]
fn energy<I: IntoIterator<Item = f64>>(values: I) -> f64 {
    values.into_iter().map(|v| v * v).sum()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut y = vec![x[0], 1.0];
    euler(
        |t, y, dy| {
            dy[0] = x[1] * y[1] + t;
            dy[1] = -x[2] * y[0].sin();
        },
        &mut y,
        5,
    );
    mean(y.iter().map(|v| v * x[3])) + energy(y.clone()) + energy(y.iter().copied())
}
