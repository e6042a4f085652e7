//! Fits a log-normal lifetime to a test that ended before every part had failed, with a standard error.
//!
//! `cargo run --example censored_likelihood --features argmin,libm`

use argmin::core::Error;
use argmin::solver::{linesearch::MoreThuenteLineSearch, quasinewton::LBFGS};
use differentiate::{argmin::Objective, prelude::*};
use std::f64::consts::SQRT_2;

#[derive(Clone, Differentiable)]
struct Lifetime {
    mean_log: f64,
    log_spread: f64,
}

struct Trial {
    failures: Vec<f64>,
    survivors: f64,
    duration: f64,
}

#[differentiate(second_order, wrt(model))]
fn negative_log_likelihood(model: &Lifetime, trial: &Trial) -> f64 {
    let score = |hours: f64| (hours.ln() - model.mean_log) / model.log_spread.exp();
    let mut total = -trial.survivors * (0.5 * libm::erfc(score(trial.duration) / SQRT_2)).ln();
    for &hours in &trial.failures {
        total += 0.5 * score(hours).powi(2) + model.log_spread;
    }
    total
}

fn main() -> Result<(), Error> {
    // Made-up data.
    let trial = Trial {
        failures: vec![
            212.0, 305.0, 388.0, 441.0, 530.0, 602.0, 715.0, 868.0, 940.0,
        ],
        survivors: 6.0,
        duration: 1000.0,
    };
    let start = Lifetime {
        mean_log: 6.0,
        log_spread: 0.0,
    };

    let problem = Objective::new(start, |model| {
        negative_log_likelihood::value_and_grad(model, &trial)
    });
    let fit = problem
        .minimize(LBFGS::new(MoreThuenteLineSearch::new(), 5), 100)?
        .parameters;

    let curvature = negative_log_likelihood::hessian(&fit, &trial);
    let variance = 1.0 / (curvature[(0, 0)] - curvature[(0, 1)].powi(2) / curvature[(1, 1)]);
    println!(
        "median lifetime {:.0} hours; its logarithm has a standard error of {:.2}",
        fit.mean_log.exp(),
        variance.sqrt()
    );

    let cost = |by_mean: f64, by_spread: f64| {
        let moved = Lifetime {
            mean_log: fit.mean_log + by_mean,
            log_spread: fit.log_spread + by_spread,
        };
        negative_log_likelihood(&moved, &trial)
    };
    for step in [-1e-4, 1e-4] {
        assert!(cost(step, 0.0).min(cost(0.0, step)) > cost(0.0, 0.0));
    }
    Ok(())
}
