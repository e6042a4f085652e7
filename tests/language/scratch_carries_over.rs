//! Sums over loops with scratch buffers: one carries a value into the next iteration, one is skipped by jumps.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[differentiate]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut partly = vec![0.5; 4];
    let mut total = 0.0;
    for i in 0..4 {
        for j in 0..3 {
            partly[j] = x[j] * x[i];
        }
        total += dot(&partly, x);
        partly[3] = x[i].sin();
    }
    let mut skipped = 0.0;
    let mut whole = vec![0.0; 4];
    for i in 0..6 {
        if i % 2 == 1 {
            continue;
        }
        for j in 0..4 {
            whole[j] = x[j] * x[i % 4];
        }
        skipped += dot(&whole, &whole);
        if i == 4 {
            break;
        }
        skipped -= whole[1];
    }
    total * skipped.sin()
}
