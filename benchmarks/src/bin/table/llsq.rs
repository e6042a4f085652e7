//! llsq: the squared error of a polynomial fitted to the sign function at `n` points.

use crate::problem::Problem;
use benchmarks::Outcome;
use benchmarks::random::Random;
use benchmarks::reference::{Case, EXACT};
use differentiate::prelude::*;

#[differentiate(second_order)]
fn squared_error(coefficients: &[f64], n: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..n {
        let t = -1.0 + (2 * i) as f64 / (n - 1) as f64;
        let mut residual = sign(t);
        let mut power = 1.0;
        for coefficient in coefficients {
            residual -= coefficient * power;
            power *= t;
        }
        total += residual * residual;
    }
    0.5 * total
}

fn sign(t: f64) -> f64 {
    if t == 0.0 { 0.0 } else { t.signum() }
}

pub struct Llsq {
    coefficients: Vec<f64>,
    n: usize,
}

impl Llsq {
    pub fn random(m: usize, n: usize) -> Self {
        let coefficients = Random::seeded(1).uniform(m);
        Self { coefficients, n }
    }
}

impl Problem for Llsq {
    fn start(&self) -> &[f64] {
        &self.coefficients
    }

    fn value(&self, x: &[f64]) -> f64 {
        squared_error(x, self.n)
    }

    fn gradient(&self, x: &[f64]) -> Vec<f64> {
        squared_error::grad(x, self.n)
    }

    fn jvp(&self, x: &[f64], direction: &[f64]) -> f64 {
        squared_error::jvp(x, self.n, direction).1
    }

    fn hvp(&self, x: &[f64], direction: &[f64]) -> Vec<f64> {
        squared_error::hvp(x, self.n, direction)
    }
}

pub fn judge(case: &Case) -> Outcome {
    let (x, n) = (case.numbers("input/x")?, case.count("input/n")?);
    match case.function() {
        "primal" => case.expect("output", &[squared_error(&x, n)], EXACT),
        "gradient" => case.expect("output", &squared_error::grad(&x, n), EXACT),
        _ => case.unknown_function(),
    }
}
