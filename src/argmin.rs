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

use crate::{Differentiable, Gradient, Matrix, Real};
use alloc::{boxed::Box, vec::Vec};
use argmin::core::{self as solving, Error, Executor, IterState, Solver, State, TerminationStatus};
use autodiff_runtime::{Visitor, for_each_leaf, leaf_count};
use core::cell::RefCell;

/// Where a solver stopped.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Solution<P> {
    /// The best that it found.
    pub parameters: P,
    /// How many iterations it took.
    pub iterations: u64,
    /// Why it stopped, which may be that it ran out of iterations.
    pub status: TerminationStatus,
}

/// The floats of a value, in field order.
pub fn flatten(parameters: &impl Differentiable) -> Vec<f64> {
    floats_of(parameters)
}

fn floats_of(value: &impl autodiff_runtime::Leaves) -> Vec<f64> {
    let mut floats = Vec::new();
    for_each_leaf(value, |float| floats.push(float));
    floats
}

/// A copy of `shape` that holds `floats`: the inverse of [`flatten`].
///
/// # Panics
/// If their number is not that of `shape`'s, or one of those is borrowed or shared.
#[track_caller]
pub fn unflatten<P: Differentiable + Clone>(shape: &P, floats: &[f64]) -> P {
    struct Fill<'a>(core::slice::Iter<'a, f64>);
    impl Visitor for Fill<'_> {
        fn scalar<F: Real>(&mut self, _: &F) {
            panic!("a solver cannot change floats that are shared or borrowed");
        }
        fn scalar_mut<F: Real>(&mut self, value: &mut F) {
            *value = self
                .0
                .next()
                .map_or(*value, |&float| F::real_from_f64(float));
        }
    }
    let (count, given) = (leaf_count(shape), floats.len());
    assert!(
        count == given,
        "{given} floats do not fill parameters that hold {count}"
    );
    let mut parameters = shape.clone();
    parameters.visit_leaves_mut(&mut Fill(floats.iter()));
    parameters
}

type Function<'a, P, R> = Box<dyn Fn(&P) -> R + 'a>;

/// A point, with the cost and the gradient there.
struct Evaluation {
    point: Vec<f64>,
    cost: f64,
    gradient: Vec<f64>,
}

/// A scalar function to minimise: argmin's `CostFunction`, `Gradient` and `Hessian`.
pub struct Objective<'a, P> {
    start: P,
    value_and_grad: Function<'a, P, (f64, Vec<f64>)>,
    hessian: Option<Function<'a, P, Matrix<f64>>>,
    /// Line searches ask for the cost and the gradient at each point, one after the other.
    latest: RefCell<Option<Evaluation>>,
}

impl<'a, P: Differentiable + Clone> Objective<'a, P> {
    /// Takes the starting point, and a closure that calls `f::value_and_grad`.
    pub fn new<F: Real>(start: P, value_and_grad: impl Fn(&P) -> (F, Gradient<P>) + 'a) -> Self {
        let value_and_grad = Box::new(move |parameters: &P| {
            let (value, gradient) = value_and_grad(parameters);
            (value.real_to_f64(), floats_of(&gradient))
        });
        Self {
            start,
            value_and_grad,
            hessian: None,
            latest: RefCell::new(None),
        }
    }

    /// Adds a closure that calls `f::hessian`, which Newton's methods need.
    #[must_use]
    pub fn with_hessian<F: Real>(self, hessian: impl Fn(&P) -> Matrix<F> + 'a) -> Self {
        let hessian = Box::new(move |parameters: &P| widened(hessian(parameters)));
        Self {
            hessian: Some(hessian),
            ..self
        }
    }

    /// Runs `solver` from the starting point, for at most this many iterations.
    ///
    /// # Errors
    /// Those of the solver.
    pub fn minimize<G, J, H, R>(
        self,
        solver: impl Solver<Self, FlatState<G, J, H, R>>,
        iterations: u64,
    ) -> Result<Solution<P>, Error> {
        run(self.start.clone(), self, solver, iterations)
    }

    fn evaluated<T>(&self, point: &[f64], read: impl FnOnce(&Evaluation) -> T) -> T {
        let mut latest = self.latest.borrow_mut();
        latest.take_if(|latest| latest.point != point);
        read(latest.get_or_insert_with(|| {
            let (cost, gradient) = (self.value_and_grad)(&unflatten(&self.start, point));
            Evaluation {
                point: point.to_vec(),
                cost,
                gradient,
            }
        }))
    }
}

impl<P: Differentiable + Clone> solving::CostFunction for Objective<'_, P> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Error> {
        Ok(self.evaluated(point, |there| there.cost))
    }
}

impl<P: Differentiable + Clone> solving::Gradient for Objective<'_, P> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok(self.evaluated(point, |there| there.gradient.clone()))
    }
}

impl<P: Differentiable + Clone> solving::Hessian for Objective<'_, P> {
    type Param = Vec<f64>;
    type Hessian = Matrix<f64>;

    fn hessian(&self, point: &Vec<f64>) -> Result<Matrix<f64>, Error> {
        let missing =
            || Error::msg("this solver needs a Hessian: add `with_hessian` to the objective");
        Ok(self.hessian.as_ref().ok_or_else(missing)?(&unflatten(
            &self.start,
            point,
        )))
    }
}

/// Residuals whose sum of squares to minimise: argmin's `Operator` and `Jacobian`.
pub struct LeastSquares<'a, P> {
    start: P,
    residuals: Function<'a, P, Vec<f64>>,
    jacobian: Function<'a, P, Matrix<f64>>,
}

impl<'a, P: Differentiable + Clone> LeastSquares<'a, P> {
    /// Takes the starting point, a closure that calls `f`, and one that calls `f::jacobian`.
    pub fn new<R: Differentiable, F: Real>(
        start: P,
        residuals: impl Fn(&P) -> R + 'a,
        jacobian: impl Fn(&P) -> Matrix<F> + 'a,
    ) -> Self {
        Self {
            start,
            residuals: Box::new(move |parameters| flatten(&residuals(parameters))),
            jacobian: Box::new(move |parameters| widened(jacobian(parameters))),
        }
    }

    /// Runs `solver` from the starting point, for at most this many iterations.
    ///
    /// # Errors
    /// Those of the solver.
    pub fn minimize<G, J, H, R>(
        self,
        solver: impl Solver<Self, FlatState<G, J, H, R>>,
        iterations: u64,
    ) -> Result<Solution<P>, Error> {
        run(self.start.clone(), self, solver, iterations)
    }
}

impl<P: Differentiable + Clone> solving::Operator for LeastSquares<'_, P> {
    type Param = Vec<f64>;
    type Output = Vec<f64>;

    fn apply(&self, point: &Vec<f64>) -> Result<Vec<f64>, Error> {
        Ok((self.residuals)(&unflatten(&self.start, point)))
    }
}

impl<P: Differentiable + Clone> solving::Jacobian for LeastSquares<'_, P> {
    type Param = Vec<f64>;
    type Jacobian = Matrix<f64>;

    fn jacobian(&self, point: &Vec<f64>) -> Result<Matrix<f64>, Error> {
        Ok((self.jacobian)(&unflatten(&self.start, point)))
    }
}

type FlatState<G, J, H, R> = IterState<Vec<f64>, G, J, H, R, f64>;

fn run<P: Differentiable + Clone, O, G, J, H, R>(
    start: P,
    problem: O,
    solver: impl Solver<O, FlatState<G, J, H, R>>,
    iterations: u64,
) -> Result<Solution<P>, Error> {
    let executor = Executor::new(problem, solver)
        .configure(|state| state.param(flatten(&start)).max_iters(iterations));
    let state = executor.ctrlc(false).run()?.state;
    Ok(Solution {
        parameters: state
            .get_best_param()
            .map(|best| unflatten(&start, best))
            .unwrap_or(start),
        iterations: state.get_iter(),
        status: state.get_termination_status().clone(),
    })
}

fn widened<F: Real>(matrix: Matrix<F>) -> Matrix<f64> {
    let (rows, columns) = matrix.shape();
    Matrix::from_vec(
        rows,
        columns,
        matrix.into_vec().into_iter().map(F::real_to_f64).collect(),
    )
}
