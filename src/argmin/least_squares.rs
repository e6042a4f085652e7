//! Residuals as a problem.

use super::flat::{flatten, unflatten, widened};
use super::{Best, FlatState, Function, Solution, require_finite, run};
use crate::{Differentiable, Matrix, Real};
use alloc::{rc::Rc, vec::Vec};
use argmin::core::{self as solving, Error, Solver};

/// Residuals whose sum of squares to minimise: argmin's `Operator` and `Jacobian`.
pub struct LeastSquares<'a, P> {
    start: P,
    residuals: Function<'a, P, Vec<f64>>,
    jacobian: Function<'a, P, Matrix<f64>>,
    best: Best,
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
            residuals: Rc::new(move |parameters| flatten(&residuals(parameters))),
            jacobian: Rc::new(move |parameters| widened(jacobian(parameters))),
            best: Best::default(),
        }
    }

    /// Runs `solver` from the starting point, for at most this many iterations.
    ///
    /// # Errors
    /// Those of the solver; also if it gives up at the start, or meets a Jacobian that is not finite.
    pub fn minimize<G, J, H, R>(
        self,
        solver: impl Solver<Self, FlatState<G, J, H, R>>,
        iterations: u64,
    ) -> Result<Solution<P>, Error> {
        let (residuals, best) = (self.residuals.clone(), self.best.clone());
        let squares = |parameters: &P| sum_of_squares(&residuals(parameters));
        run(self.start.clone(), self, &best, squares, solver, iterations)
    }
}

fn sum_of_squares(residuals: &[f64]) -> f64 {
    residuals.iter().map(|r| r * r).sum()
}

impl<P: Differentiable + Clone> solving::Operator for LeastSquares<'_, P> {
    type Param = Vec<f64>;
    type Output = Vec<f64>;

    fn apply(&self, point: &Vec<f64>) -> Result<Vec<f64>, Error> {
        require_finite("a step of the solver", point, point)?;
        let residuals = (self.residuals)(&unflatten(&self.start, point));
        self.best.note(point, sum_of_squares(&residuals));
        Ok(residuals)
    }
}

impl<P: Differentiable + Clone> solving::Jacobian for LeastSquares<'_, P> {
    type Param = Vec<f64>;
    type Jacobian = Matrix<f64>;

    fn jacobian(&self, point: &Vec<f64>) -> Result<Matrix<f64>, Error> {
        let jacobian = (self.jacobian)(&unflatten(&self.start, point));
        require_finite("the Jacobian", jacobian.as_slice(), point)?;
        Ok(jacobian)
    }
}
