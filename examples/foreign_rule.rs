//! Rules for a function and a method of another crate, which cannot be annotated.
//!
//! `cargo run --example foreign_rule`

use differentiate::prelude::*;
use num_traits::Inv;
// Each import brings a rule into scope: the first along with its function.
use rules::{erf, inv_rule};

mod rules {
    use differentiate::prelude::*;
    use num_traits::Inv;
    use std::f64::consts::FRAC_2_SQRT_PI;

    #[derivative(of = libm::erf)]
    pub fn erf_rule(x: f64) -> f64 {
        FRAC_2_SQRT_PI * (-x * x).exp()
    }

    #[derivative(of = <f64 as Inv>::inv)]
    pub fn inv_rule(x: f64) -> f64 {
        -x.powi(-2)
    }
}

/// The probability that a normal variable with mean zero lies below `limit`.
#[differentiate]
fn probability_below(limit: f64, deviation: f64) -> f64 {
    0.5 + 0.5 * erf(limit * deviation.inv() / 2.0_f64.sqrt())
}

fn main() {
    let (probability, (density, by_deviation)) = probability_below::value_and_grad(1.0, 2.0);
    println!(
        "probability {probability:.4}, density {density:.4}, by the deviation {by_deviation:.4}"
    );

    let expected = (-0.125_f64).exp() / (2.0 * std::f64::consts::TAU.sqrt());
    assert!((density - expected).abs() < 1e-12);
    assert!((by_deviation + expected / 2.0).abs() < 1e-12);
}
