//! llsq: the squared error of a polynomial fitted to the sign function at `n` points.

use differentiate::prelude::*;

#[differentiate(second_order)]
pub fn squared_error(coefficients: &[f64], n: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..n {
        let t = -1.0 + (2 * i) as f64 / (n - 1) as f64;
        let mut residual = sign(t);
        let mut power = 1.0;
        for coefficient in coefficients {
            residual -= coefficient * power;
            power *= t;
        }
        total += residual * residual;
    }
    0.5 * total
}

pub fn sign(t: f64) -> f64 {
    if t == 0.0 { 0.0 } else { t.signum() }
}
