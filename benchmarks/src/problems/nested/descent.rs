//! Gradient descent with an adaptive step, which can itself be differentiated.

use differentiate::prelude::*;

const THRESHOLD: f64 = 1e-5;
const FIRST_RATE: f64 = 1e-5;
const SUCCESSES_BEFORE_DOUBLING: u32 = 10;

#[differentiate]
pub fn argmin<const N: usize>(
    f: impl Fn([f64; N]) -> f64,
    gradient_of: impl Fn([f64; N]) -> [f64; N],
    start: [f64; N],
) -> [f64; N] {
    let mut x = start;
    let mut value = f(x);
    let mut gradient = gradient_of(x);
    let mut rate = FIRST_RATE;
    let mut successes = 0;
    loop {
        let steepness = gradient.iter().map(|g| g * g).sum::<f64>().sqrt();
        assert!(steepness.is_finite(), "the gradient is not finite");
        if successes == SUCCESSES_BEFORE_DOUBLING {
            rate *= 2.0;
            successes = 0;
        }
        if steepness <= THRESHOLD || rate * steepness <= THRESHOLD {
            return x;
        }
        let candidate: [f64; N] = std::array::from_fn(|i| x[i] - rate * gradient[i]);
        let candidate_value = f(candidate);
        if candidate_value < value {
            x = candidate;
            value = candidate_value;
            gradient = gradient_of(x);
            successes += 1;
        } else {
            rate /= 2.0;
            successes = 0;
        }
    }
}
