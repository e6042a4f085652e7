//! Ties, zeros and NaN mean the same in lanes as one by one.

use crate::support::assert_same;
use differentiate::prelude::*;

#[differentiate]
fn largest(x: &[f64]) -> f64 {
    x.iter().copied().fold(f64::NEG_INFINITY, f64::max)
}

#[test]
fn each_tie_of_a_running_maximum_halves() {
    let (mut x, mut expected) = (vec![-1.0; 30], vec![0.0; 30]);
    for (at, share) in [(2, 0.125), (3, 0.125), (17, 0.25), (29, 0.5)] {
        (x[at], expected[at]) = (2.0, share);
    }
    x[9] = f64::NAN;
    assert_eq!(largest::value_and_grad(&x), (2.0, expected));
    assert_fast!(largest);
}

#[differentiate]
fn positive_entropy(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for &p in x {
        if p > 0.0 {
            total -= p * p.ln() * (1.0 / p) * p;
        }
    }
    total
}

#[test]
fn a_lane_that_skips_a_branch_gets_none_of_its_nan() {
    let x = [0.5, -1.0, 0.0, 2.0, f64::NAN, 0.25, -3.0, 0.0, 1.0];
    let expected = x.map(|p: f64| if p > 0.0 { -p.ln() - 1.0 } else { 0.0 });
    assert_same(&positive_entropy::grad(&x), &expected);
    assert_fast!(positive_entropy);
}

#[differentiate]
fn repeated(x: f64, y: f64, times: usize) -> f64 {
    let mut total = x;
    for k in 0..times {
        total += (x * y.ln() * x).sin() * k as f64;
    }
    total
}

#[test]
fn a_loop_without_iterations_gets_none_of_its_nan() {
    assert_eq!(repeated::grad(3.0, -1.0, 0), (1.0, 0.0));
    assert_fast!(repeated);
}

#[differentiate]
fn saturated(x: &[f64]) -> f64 {
    x.iter()
        .map(|x| 1.0 / (1.0 + x.exp()) + (x * 0.0).sqrt().powi(2))
        .sum()
}

#[test]
fn a_zero_beats_an_infinity() {
    assert_eq!(saturated::grad(&[800.0; 9]), [0.0; 9]);
    assert_fast!(saturated);
}

#[differentiate(second_order)]
fn misfit(w: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..w.len() {
        let mut residual = 0.0;
        for &own in w {
            residual += own * i as f64;
        }
        total += residual * residual;
    }
    total
}

#[test]
fn a_perfect_fit_keeps_its_curvature() {
    let sum_of_squares: f64 = (0..20).map(|i| f64::from(i * i)).sum();
    assert_eq!(
        misfit::hvp(&[0.0; 20], &[1.0; 20]),
        [40.0 * sum_of_squares; 20]
    );
    assert_fast!(misfit);
}

#[differentiate]
fn read_before_its_argument(mut x: f64) -> f64 {
    let larger = x.max({
        x = -x;
        0.1
    });
    larger + 3.0 * x
}

#[test]
fn a_receiver_is_read_before_the_arguments() {
    assert_eq!(read_before_its_argument::value_and_grad(2.0), (-4.0, -2.0));
    assert_fast!(read_before_its_argument);
}
