//! saddle: `min over a` of `max over b` of a payoff, differentiating through the inner descent.

use super::Mode;
use super::descent::argmin;
use differentiate::prelude::*;

/// What the second player minimises: minus the payoff `|a|² - |b|²`.
#[differentiate(second_order)]
fn regret(a: &[f64; 2], b: &[f64; 2]) -> f64 {
    (b[0] * b[0] + b[1] * b[1]) - (a[0] * a[0] + a[1] * a[1])
}

/// The gradient of `regret` by `b`.
#[differentiate(wrt(a, b))]
fn regret_gradient(a: &[f64; 2], b: &[f64; 2], mode: Mode) -> [f64; 2] {
    match mode {
        Mode::Reverse => regret::grad(a, b).1,
        Mode::Forward => [
            regret::jvp(a, b, &[0.0, 0.0], &[1.0, 0.0]).1,
            regret::jvp(a, b, &[0.0, 0.0], &[0.0, 1.0]).1,
        ],
    }
}

#[differentiate(wrt(a))]
fn best_reply(a: &[f64; 2], start: [f64; 2], inner: Mode) -> [f64; 2] {
    argmin(|b| regret(a, &b), |b| regret_gradient(a, &b, inner), start)
}

#[differentiate(wrt(a))]
fn worst_payoff(a: &[f64; 2], start: [f64; 2], inner: Mode) -> f64 {
    let b = best_reply(a, start, inner);
    -regret(a, &b)
}

pub fn solve(start: [f64; 2], outer: Mode, inner: Mode) -> [[f64; 2]; 2] {
    let gradient = |a: [f64; 2]| match outer {
        Mode::Reverse => worst_payoff::grad(&a, start, inner),
        Mode::Forward => {
            [[1.0, 0.0], [0.0, 1.0]].map(|axis| worst_payoff::jvp(&a, start, inner, &axis).1)
        }
    };
    let a = argmin(|a| worst_payoff(&a, start, inner), gradient, start);
    [a, best_reply(&a, start, inner)]
}
