//! An adaptive Runge-Kutta solver that is generic over its system.

mod steps;

use std::hint::black_box;

use differentiate::prelude::*;
use steps::{System, solve};

#[derive(Differentiable)]
struct Predation {
    birth: f64,
    appetite: f64,
    death: f64,
}

#[differentiate]
impl System for Predation {
    fn rates(&self, state: &[f64]) -> Vec<f64> {
        let eaten = self.appetite * state[0] * state[1];
        vec![self.birth * state[0] - eaten, eaten - self.death * state[1]]
    }
}

#[differentiate]
fn misfit(p: &[f64]) -> f64 {
    let system = Predation {
        birth: p[0],
        appetite: p[1],
        death: p[2],
    };
    let last = solve(&system, &[1.0, 0.5], 10.0);
    (last[0] - 1.0).powi(2) + (last[1] - 2.0).powi(2)
}

pub fn run() {
    let p = || black_box(&[1.1, 0.4, 0.6][..]);
    crate::verify(p(), &misfit::grad(p()), misfit);
    crate::report("adaptive solver", || misfit(p()), || misfit::grad(p()));
}
