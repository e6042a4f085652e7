use differentiate::prelude::*;

/// Each turn leaves a record on a tape.
#[differentiate(wrt(w))]
pub fn squared_error(w: &[f64], xs: &[f64], ys: &[f64]) -> f64 {
    let mut total = 0.0;
    for (x, y) in xs.iter().zip(ys) {
        let error = w[0] * x + w[1] - y;
        total += error * error;
    }
    total
}
