use differentiate::prelude::*;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut v = x.to_vec();
    let mut dropped = 0.0;
    v.retain(|e| {
        if *e < 0.5 { dropped += *e; }
        *e >= 0.5
    });
    v[0] * v[1] + dropped * dropped
}

fn main() {}
