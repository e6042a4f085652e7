//! Derivatives whose values are known from the literature or by hand.

use approx::assert_abs_diff_eq;
use differentiate::prelude::*;

#[test]
fn squared_error_of_a_line() {
    #[differentiate(wrt(w))]
    fn error(w: f64, x: f64, b: f64, t: f64) -> f64 {
        (w * x + b - t).powi(2)
    }

    assert_eq!(error::value_and_grad(2.0, 3.0, 1.0, 5.0), (4.0, 12.0));
}

#[test]
fn a_value_used_twice_sums_both_paths() {
    #[differentiate]
    fn product(a: f64, b: f64) -> f64 {
        let e = a * b;
        e * a
    }

    assert_eq!(product::grad(2.0, 3.0), (12.0, 4.0));
}

#[test]
fn tanh_neuron() {
    #[differentiate]
    fn neuron(x1: f64, x2: f64, w1: f64, w2: f64, b: f64) -> f64 {
        (x1 * w1 + x2 * w2 + b).tanh()
    }

    let (dx1, dx2, dw1, dw2, db) = neuron::grad(2.0, 0.0, -3.0, 1.0, 6.881_373_587_019_543);
    assert_abs_diff_eq!(dx1, -1.5, epsilon = 1e-12);
    assert_abs_diff_eq!(dx2, 0.5, epsilon = 1e-12);
    assert_abs_diff_eq!(dw1, 1.0, epsilon = 1e-12);
    assert_abs_diff_eq!(dw2, 0.0, epsilon = 1e-12);
    assert_abs_diff_eq!(db, 0.5, epsilon = 1e-12);
}

#[test]
#[allow(
    clippy::misrefactored_assign_op,
    reason = "the example reads each variable that it updates"
)]
fn micrograd_example() {
    #[differentiate]
    fn g(a: f64, b: f64) -> f64 {
        let mut c = a + b;
        let mut d = a * b + b.powi(3);
        c += c + 1.0;
        c += 1.0 + c - a;
        d += 2.0 * d + relu(b + a);
        d += 3.0 * d + relu(b - a);
        let f = (c - d).powi(2);
        f / 2.0 + 10.0 / f
    }

    let (value, (da, db)) = g::value_and_grad(-4.0, 2.0);
    assert_abs_diff_eq!(value, 24.7041, epsilon = 5e-5);
    assert_abs_diff_eq!(da, 138.8338, epsilon = 5e-5);
    assert_abs_diff_eq!(db, 645.5773, epsilon = 5e-5);
}
