//! An out-parameter filled through an index that counts across two loops.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[differentiate]
fn triangular(l: &[f64], x: &[f64], out: &mut [f64]) {
    let mut p = 0;
    for i in 0..x.len() {
        out[i] = x[i];
    }
    for i in 0..x.len() {
        for j in i + 1..x.len() {
            out[j] += l[p] * x[i];
            p += 1;
        }
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut out = [0.0; 3];
    let mut s = 0.0;
    for k in 0..2 {
        triangular(&x[k..], &x[1..], &mut out);
        s += out.iter().map(|v| v * v).sum::<f64>();
    }
    s
}
