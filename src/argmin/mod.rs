//! Differentiated functions as problems for the solvers of [`argmin`](https://docs.rs/argmin).
//!
//! The parameters may be of any [`Differentiable`] type. The solver sees their floats as one
//! `Vec<f64>`, in field order.
//!
//! ```
//! use argmin::solver::{linesearch::MoreThuenteLineSearch, quasinewton::LBFGS};
//! use differentiate::{argmin::Objective, prelude::*};
//!
//! #[differentiate]
//! fn rosenbrock(x: f64, y: f64) -> f64 {
//!     (1.0 - x).powi(2) + 100.0 * (y - x * x).powi(2)
//! }
//!
//! let problem = Objective::new((-1.2, 1.0), |&(x, y)| rosenbrock::value_and_grad(x, y));
//! let (x, y) = problem.minimize(LBFGS::new(MoreThuenteLineSearch::new(), 7), 100)?.parameters;
//! assert!((x - 1.0).abs() < 1e-6 && (y - 1.0).abs() < 1e-6);
//! # Ok::<(), argmin::core::Error>(())
//! ```

mod flat;
mod least_squares;
mod objective;

pub use flat::{flatten, unflatten};
pub use least_squares::LeastSquares;
pub use objective::Objective;

use crate::Differentiable;
use alloc::{format, rc::Rc, vec::Vec};
use argmin::core::{
    Error, Executor, IterState, Solver, State, TerminationReason, TerminationStatus,
};
use core::cell::RefCell;

/// Where a solver stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution<P> {
    /// The best that it found.
    pub parameters: P,
    /// The function there, or the sum of the squared residuals.
    pub value: f64,
    /// How many iterations it took.
    pub iterations: u64,
    /// Why it stopped, which may be that it ran out of iterations.
    pub status: TerminationStatus,
}

type Function<'a, P, R> = Rc<dyn Fn(&P) -> R + 'a>;
type PointAndValue = (Vec<f64>, f64);
type FlatState<G, J, H, R> = IterState<Vec<f64>, G, J, H, R, f64>;

/// The best point that a problem was asked about. A solver's own record will not do: Newton's
/// computes no cost, and takes its last point for the best.
#[derive(Clone, Default)]
struct Best(Rc<RefCell<Option<PointAndValue>>>);

impl Best {
    fn note(&self, point: &[f64], value: f64) {
        let mut best = self.0.borrow_mut();
        if value < best.as_ref().map_or(f64::INFINITY, |(_, least)| *least) {
            *best = Some((point.to_vec(), value));
        }
    }
}

fn run<P: Differentiable + Clone, O, G, J, H, R>(
    start: P,
    problem: O,
    seen: &Best,
    value_at: impl Fn(&P) -> f64,
    solver: impl Solver<O, FlatState<G, J, H, R>>,
    iterations: u64,
) -> Result<Solution<P>, Error> {
    let origin = flatten(&start);
    let executor = Executor::new(problem, solver)
        .configure(|state| state.param(origin.clone()).max_iters(iterations));
    let state = executor.ctrlc(false).run()?.state;
    let best = state.get_best_param().unwrap_or(&origin);
    if let Some(TerminationReason::SolverExit(reason)) = state.get_termination_reason()
        && *best == origin
    {
        return Err(Error::msg(format!(
            "the solver gave up at the starting point: {reason}"
        )));
    }
    let value = value_at(&unflatten(&start, best));
    require_finite("the value", &[value], best)?;
    let better = seen.0.take().filter(|(_, least)| *least < value);
    let (best, value) = better.unwrap_or_else(|| (best.clone(), value));
    Ok(Solution {
        parameters: unflatten(&start, &best),
        value,
        iterations: state.get_iter(),
        status: state.get_termination_status().clone(),
    })
}

/// Some line searches never end once they have met a NaN.
fn require_finite(what: &str, floats: &[f64], point: &[f64]) -> Result<(), Error> {
    if floats.iter().all(|float| float.is_finite()) {
        return Ok(());
    }
    let (shown, more) = point.split_at(point.len().min(8));
    let more = if more.is_empty() { "" } else { " .." };
    Err(Error::msg(format!(
        "{what} is not finite at the parameters {shown:?}{more}"
    )))
}
