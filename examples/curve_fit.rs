//! Fits a damped oscillation to noisy samples by the Gauss-Newton method, with `jacobian`.
//!
//! `cargo run --example curve_fit`

mod support;

use differentiate::prelude::*;
use support::{norm, solve};

#[derive(Clone, Debug, Differentiable)]
struct Oscillation {
    amplitude: f64,
    decay: f64,
    frequency: f64,
}

#[differentiate]
impl Oscillation {
    fn at(&self, time: f64) -> f64 {
        self.amplitude * (-self.decay * time).exp() * (self.frequency * time).cos()
    }
}

#[differentiate(wrt(model))]
fn residuals(model: &Oscillation, samples: &[(f64, f64)]) -> Vec<f64> {
    samples
        .iter()
        .map(|&(time, measured)| model.at(time) - measured)
        .collect()
}

/// Solves the normal equations `JᵀJ step = Jᵀr`.
fn gauss_newton_step(model: &Oscillation, samples: &[(f64, f64)]) -> Vec<f64> {
    let jacobian = residuals::jacobian(model, samples);
    let (_, unknowns) = jacobian.shape();
    let mut normal = vec![0.0; unknowns * unknowns];
    let mut projected = vec![0.0; unknowns];
    for (sample, residual) in residuals(model, samples).into_iter().enumerate() {
        for i in 0..unknowns {
            projected[i] += jacobian[(sample, i)] * residual;
            for j in 0..unknowns {
                normal[i * unknowns + j] += jacobian[(sample, i)] * jacobian[(sample, j)];
            }
        }
    }
    solve(&normal, &projected)
}

fn main() {
    let truth = Oscillation {
        amplitude: 2.0,
        decay: 0.4,
        frequency: 3.0,
    };
    let measure = |i: i32| {
        let time = 0.1 * f64::from(i);
        let noise = 0.02 * f64::from(i * i).sin();
        (time, truth.at(time) + noise)
    };
    let samples: Vec<(f64, f64)> = (0..50).map(measure).collect();

    let mut model = Oscillation {
        amplitude: 1.5,
        decay: 0.6,
        frequency: 2.7,
    };
    for iteration in 0..20 {
        let misfit = norm(&residuals(&model, &samples));
        println!("iteration {iteration}: misfit {misfit:.6}");
        // The Jacobian's columns, and so the entries of the step, are in field order.
        let step = gauss_newton_step(&model, &samples);
        model.amplitude -= step[0];
        model.decay -= step[1];
        model.frequency -= step[2];
        if norm(&step) < 1e-6 {
            break;
        }
    }
    println!("fitted: {model:.3?}\ntruth:  {truth:.3?}");
    assert!(norm(&residuals(&model, &samples)) <= norm(&residuals(&truth, &samples)));
}
