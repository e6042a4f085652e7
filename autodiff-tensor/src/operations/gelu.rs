//! The Gaussian error linear unit, which is not in the table of rules because floats have no such method.

use crate::derivatives::form::Whole;
use crate::derivatives::primitive::primitives;
use crate::operations::elementwise::Elementwise;
use autodiff_runtime::{Pair, Real, chain};
use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

primitives! {
    /// Each element times the standard normal distribution function at it.
    pub fn gelu(&self as Whole) -> Self as Whole {
        Elementwise::run(
            "gelu",
            [self.clone()],
            |[x]: [F; 1]| chain(x, distribution(x)),
            |[x]: [F; 1], _, factor: F| [chain(factor, slope(x))],
            |[x]: [Pair<F>; 1], _, factor: Pair<F>| {
                [chain(factor, Pair::new(slope(x.value), chain(x.tangent, curvature(x.value))))]
            },
        )
    }
}

/// By `erfc`, since `1 + erf` cancels in the left tail.
fn distribution<F: Real>(x: F) -> F {
    F::real_from_f64(0.5 * libm::erfc(-FRAC_1_SQRT_2 * x.real_to_f64()))
}

fn density<F: Real>(x: F) -> F {
    F::real_from_f64(0.5 * FRAC_1_SQRT_2 * FRAC_2_SQRT_PI) * (F::real_from_f64(-0.5) * x * x).exp()
}

fn slope<F: Real>(x: F) -> F {
    distribution(x) + chain(x, density(x))
}

fn curvature<F: Real>(x: F) -> F {
    chain(F::real_from_f64(2.0) - x * x, density(x))
}
