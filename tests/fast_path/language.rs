//! Constructs that the fast path has to take apart by itself.

use crate::numbers;
use differentiate::prelude::*;

#[differentiate]
trait Kernel {
    fn at(&self, distance: f64) -> f64;

    fn between(&self, a: f64, b: f64) -> f64 {
        self.at(a - b)
    }
}

#[derive(Differentiable)]
struct Gaussian {
    width: f64,
}

#[differentiate]
impl Kernel for Gaussian {
    fn at(&self, distance: f64) -> f64 {
        (-(distance / self.width).powi(2)).exp()
    }
}

#[differentiate]
fn similarity(x: &[f64]) -> f64 {
    let kernel = Gaussian { width: x[0] };
    x.windows(2).map(|w| kernel.between(w[0], w[1])).sum()
}

#[test]
fn required_and_provided_methods() {
    judge!(similarity, numbers());
}

#[differentiate]
fn weighted_by_rank(x: &[f64]) -> f64 {
    let mut sorted = x.to_vec();
    sorted.sort_by(|a, b| b.total_cmp(a));
    let ranked = sorted.iter().enumerate();
    ranked.map(|(rank, x)| x * x / (rank + 1) as f64).sum()
}

#[test]
fn sorting() {
    judge!(weighted_by_rank, numbers());
}

#[differentiate]
fn legendre(degree: u32, x: f64) -> f64 {
    let n = f64::from(degree);
    match degree {
        0 => 1.0,
        1 => x,
        _ => {
            ((2.0 * n - 1.0) * x * legendre(degree - 1, x) - (n - 1.0) * legendre(degree - 2, x))
                / n
        }
    }
}

#[differentiate]
fn fourth_moment(x: &[f64]) -> f64 {
    x.iter().map(|&x| legendre(4, x)).sum()
}

#[test]
fn recursion_of_a_known_depth() {
    judge!(fourth_moment, numbers());
}

#[derive(Default, Differentiable)]
struct Moments {
    count: usize,
    sum: f64,
    squares: f64,
}

#[differentiate]
fn variance(x: &[f64]) -> f64 {
    let mut moments = Moments::default();
    for x in x {
        moments.count += 1;
        moments.sum += x;
        moments.squares += x * x;
    }
    let n = moments.count as f64;
    moments.squares / n - (moments.sum / n).powi(2)
}

#[test]
fn a_derived_default() {
    judge!(variance, numbers());
}

#[derive(Differentiable)]
enum Payoff {
    Call(f64),
    Forward(f64),
    Nothing,
}

#[differentiate]
fn portfolio(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for (index, &strike) in x.iter().enumerate() {
        let payoff = match index % 5 {
            0 | 3 => Payoff::Call(strike * x[0]),
            1..=2 => Payoff::Forward(strike.exp()),
            _ => Payoff::Nothing,
        };
        if let Payoff::Call(value) | Payoff::Forward(value) = payoff {
            total += value.sin();
        }
    }
    total
}

#[test]
fn or_patterns() {
    judge!(portfolio, numbers());
}

fn log_factorial(n: usize) -> f64 {
    if n < 2 {
        0.0
    } else {
        (n as f64).ln() + log_factorial(n - 1)
    }
}

#[differentiate]
fn poisson(x: &[f64]) -> f64 {
    (0..x.len())
        .map(|k| (x[k] * k as f64 - log_factorial(k)).tanh())
        .sum()
}

#[test]
fn deep_recursion_of_a_plain_function() {
    judge!(poisson, numbers());
}
