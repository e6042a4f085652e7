use differentiate::prelude::*;

/// The forward sweep notes which way it went.
#[differentiate(wrt(guess))]
pub fn huber(guess: f64, target: f64) -> f64 {
    let error = guess - target;
    if error.abs() < 1.0 {
        0.5 * error * error
    } else {
        error.abs() - 0.5
    }
}
