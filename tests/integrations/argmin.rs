use crate::support::assert_within;
use argmin::core::{CostFunction, Executor, Gradient as _, State};
use argmin::solver::gaussnewton::{GaussNewton, GaussNewtonLS};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::newton::{Newton, NewtonCG};
use argmin::solver::quasinewton::LBFGS;
use differentiate::argmin::{LeastSquares, Objective, flatten, unflatten};
use differentiate::prelude::*;
use std::cell::Cell;

#[derive(Clone, Debug, Differentiable)]
struct Decay {
    scale: f64,
    rates: [f64; 2],
    terms: usize,
}

const TRUTH: [f64; 3] = [2.0, 0.5, 0.1];
const START: Decay = Decay {
    scale: 1.8,
    rates: [0.45, 0.12],
    terms: 12,
};

#[differentiate(second_order)]
fn residuals(decay: &Decay) -> Vec<f64> {
    let residual = |k: usize| {
        let t = k as f64 / 3.0;
        decay.scale * (-decay.rates[0] * t).exp() + decay.rates[1] * t
            - 2.0 * (-0.5 * t).exp()
            - 0.1 * t
    };
    (0..decay.terms).map(residual).collect()
}

#[differentiate(second_order)]
fn cost(decay: &Decay) -> f64 {
    residuals(decay).iter().map(|r| r * r).sum()
}

fn objective() -> Objective<'static, Decay> {
    Objective::new(START, cost::value_and_grad)
}

#[test]
fn each_solver_recovers_a_struct() {
    let squares = || LeastSquares::new(START, residuals, residuals::jacobian);
    let curved = || objective().with_hessian(cost::hessian);
    let solutions = [
        objective().minimize(LBFGS::new(MoreThuenteLineSearch::new(), 5), 100),
        curved().minimize(Newton::<f64>::new(), 20),
        curved().minimize(NewtonCG::new(MoreThuenteLineSearch::new()), 1000),
        squares().minimize(GaussNewton::new(), 20),
        squares().minimize(GaussNewtonLS::new(MoreThuenteLineSearch::new()), 20),
    ];
    for solution in solutions {
        let solution = solution.unwrap();
        assert_within(&flatten(&solution.parameters), &TRUTH, 1e-5);
        assert!((solution.value - cost(&solution.parameters)).abs() < 1e-20);
        assert!(solution.parameters.terms == 12 && solution.iterations > 0);
    }
}

#[test]
fn an_objective_suits_an_executor_of_ones_own() {
    let executor = Executor::new(objective(), LBFGS::new(MoreThuenteLineSearch::new(), 5));
    let result = executor
        .configure(|state| state.param(flatten(&START)).max_iters(100))
        .run()
        .unwrap();
    assert_within(
        &unflatten(&START, result.state.get_best_param().unwrap()).rates,
        &TRUTH[1..],
        1e-5,
    );
}

#[test]
fn the_cost_and_the_gradient_at_one_point_share_a_call() {
    let calls = Cell::new(0);
    let problem = Objective::new(START, |decay| {
        calls.set(calls.get() + 1);
        cost::value_and_grad(decay)
    });
    assert!(problem.cost(&flatten(&START)).unwrap() > 0.0);
    assert_eq!(
        problem.gradient(&flatten(&START)).unwrap(),
        flatten(&cost::grad(&START))
    );
    assert_eq!(calls.get(), 1);
    assert!(problem.cost(&TRUTH.to_vec()).unwrap() < 1e-28);
}

#[test]
fn a_missing_or_singular_hessian_is_an_error() {
    let missing = objective().minimize(Newton::<f64>::new(), 5).unwrap_err();
    assert!(missing.to_string().contains("with_hessian"));
    let flat = objective().with_hessian(|_| Matrix::from_vec(3, 3, vec![1.0; 9]));
    assert!(
        flat.minimize(Newton::<f64>::new(), 5)
            .unwrap_err()
            .to_string()
            .contains("no inverse")
    );
}

/// Each is lowest at 1, and so steep that the first step from 4 or from 0.01 leaves its domain or overflows.
#[differentiate(second_order)]
fn steep(x: f64, kind: usize) -> f64 {
    1000.0
        * match kind {
            0 => x - 2.0 * x.sqrt(),
            1 => x - x.ln(),
            _ => (x - 1.0).exp() - x,
        }
}

#[test]
fn a_line_search_backs_off_from_outside_the_domain() {
    for (kind, start) in (0..3).flat_map(|kind| [(kind, 4.0), (kind, 0.01)]) {
        let problem = Objective::new(start, |&x| steep::value_and_grad(x, kind));
        let fit = problem.minimize(LBFGS::new(MoreThuenteLineSearch::new(), 5), 100);
        assert_within(&[fit.unwrap().parameters], &[1.0], 1e-5);
    }
}

#[test]
fn a_start_or_an_end_outside_the_domain_is_an_error() {
    let from = |start| Objective::new(start, |&x| steep::value_and_grad(x, 1));
    let at_once = from(-1.0).minimize(LBFGS::new(MoreThuenteLineSearch::new(), 5), 100);
    assert_eq!(
        at_once.unwrap_err().to_string(),
        "the value is not finite at the parameters [-1.0]"
    );

    let curved = from(4.0).with_hessian(|&x| steep::hessian(x, 1));
    let overshot = curved.minimize(Newton::<f64>::new(), 1).unwrap_err();
    assert!(overshot.to_string().starts_with("the value is not finite"));
}

#[test]
fn a_least_squares_search_that_meets_a_nan_ends() {
    #[differentiate]
    fn residual(x: f64) -> [f64; 1] {
        [x.ln()]
    }
    let problem = LeastSquares::new(10.0, |&x| residual(x), |&x| residual::jacobian(x));
    let fit = problem.minimize(GaussNewtonLS::new(MoreThuenteLineSearch::new()), 20);
    assert!(fit.is_err());
}

#[test]
fn a_solver_that_diverges_reports_its_best_point() {
    #[differentiate(second_order)]
    fn hyperbola(x: f64) -> f64 {
        (1.0 + x * x).sqrt()
    }

    #[differentiate]
    fn bent(x: f64) -> [f64; 1] {
        [x.atan()]
    }

    // Every step of either overshoots by more than the one before.
    let newton = Objective::new(1.5, |&x| hyperbola::value_and_grad(x))
        .with_hessian(|&x| hyperbola::hessian(x))
        .minimize(Newton::<f64>::new(), 3)
        .unwrap();
    assert_eq!((newton.parameters, newton.value), (1.5, hyperbola(1.5)));
    let squares = LeastSquares::new(1.5, |&x| bent(x), |&x| bent::jacobian(x));
    assert_eq!(
        squares.minimize(GaussNewton::new(), 3).unwrap().parameters,
        1.5
    );
}
