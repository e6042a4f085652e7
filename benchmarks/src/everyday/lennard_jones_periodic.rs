//! Lennard-Jones energy in a periodic box: pair loops, minimum image by round, a cutoff with continue.
use differentiate::prelude::*;

pub const BOX: f64 = 9.0;
const CUTOFF: f64 = 2.4;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let n = x.len() / 3;
    let mut energy = 0.0;
    for i in 0..n {
        for j in i + 1..n {
            let mut r2 = 0.0;
            for k in 0..3 {
                let mut d = x[3 * i + k] - x[3 * j + k];
                d -= BOX * (d / BOX).round();
                r2 += d * d;
            }
            if r2 > CUTOFF * CUTOFF {
                continue;
            }
            let inv6 = 1.0 / (r2 * r2 * r2);
            energy += 4.0 * inv6 * (inv6 - 1.0);
        }
    }
    energy
}
