//! Every row of the table of derivatives, in lanes and in the remainder, to second order.

use crate::numbers;
use crate::support::{assert_close, numeric_gradient};
use differentiate::prelude::*;

#[differentiate(second_order)]
fn instructions(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for (&a, &b) in x.iter().zip(&x[1..]) {
        // No input is within a finite difference's step of one of these jumps.
        let steps = (3.5 * a).floor()
            + (3.5 * a).ceil()
            + (3.5 * a).round()
            + (3.5 * a).trunc()
            + (a - b).signum();
        total += b * (steps + (3.5 * a).round_ties_even() + (3.5 * a).fract() + a.recip() + a / b);
        total += a
            * ((a - b).abs()
                + relu(a - b)
                + a.clamp(0.3, b + 0.3)
                + a.max(b)
                + a.min(b)
                + a.copysign(b - 0.47));
        total += a.midpoint(b) * a.mul_add(b, a)
            + a.to_degrees().to_radians() * b
            + a.powi(3)
            + b.powi(-2)
            + a.powi(2);
    }
    total
}

#[differentiate(second_order)]
fn polynomials(x: &[f64]) -> f64 {
    let terms = x.iter().zip(&x[1..]).map(|(&a, b)| {
        b * (a.sqrt()
            + a.exp()
            + a.tanh()
            + sigmoid(a)
            + a.ln()
            + (9.0 * a).sin()
            + (9.0 * a).cos())
    });
    terms.sum()
}

#[differentiate(second_order)]
fn calls(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for (&a, &b) in x.iter().zip(&x[1..]) {
        total += b
            * (a.exp2()
                + a.cbrt()
                + a.tan()
                + a.exp_m1()
                + a.ln_1p()
                + a.log2()
                + a.log10()
                + softplus(a));
        total += b
            * (a.asin()
                + 2.0 * a.acos()
                + a.atan()
                + a.sinh()
                + a.cosh()
                + a.asinh()
                + (a + 1.0).acosh()
                + a.atanh());
        total += a.atan2(b) + a.hypot(b) + a.log(b + 1.0) + a.powf(b);
        total +=
            b * ((3.1 * a) % (b + 0.2) + (-3.1 * a).rem_euclid(b + 0.2) + a.div_euclid(b + 0.21));
    }
    total
}

macro_rules! to_second_order {
    ($($test:ident: $f:ident),*) => {$(
        #[test]
        fn $test() {
            let x = numbers();
            judge!($f, x);
            let direction: Vec<f64> = x.iter().rev().copied().collect();
            let slope = |x: &[f64]| $f::jvp(x, &direction).1;
            assert_close(&$f::hvp(&x, &direction), &numeric_gradient(slope, &x));
        }
    )*};
}
to_second_order!(single_instructions: instructions, the_runtimes_polynomials: polynomials, the_systems_functions: calls);
