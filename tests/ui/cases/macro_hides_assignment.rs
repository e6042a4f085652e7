//! A local macro_rules under a condition, that reads and assigns differentiated variables which its call site never names.
use differentiate::prelude::*;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut total = 1.0;
    let gain = x[0] * x[1];
    #[cfg(all())]
    macro_rules! amplify {
        () => {
            total *= gain
        };
    }
    amplify!();
    total * x[2]
}

fn main() {}
