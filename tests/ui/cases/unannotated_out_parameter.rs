//! A plain function given only constants and a &mut, through which it rescales differentiated data.
use differentiate::prelude::*;

fn rescale(v: &mut [f64], by: f64) {
    for c in v {
        *c *= by;
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut v = x.to_vec();
    rescale(&mut v, 3.0);
    v[0] * v[1] + v[2]
}

fn main() {}
