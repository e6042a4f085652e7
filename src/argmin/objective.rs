//! A scalar function as a problem.

use super::flat::{unflatten, widened};
use super::{Best, FlatState, Function, Solution, require_finite, run};
use crate::parameters::flatten;
use crate::{Differentiable, Gradient, Matrix, Real};
use alloc::{rc::Rc, vec::Vec};
use argmin::core::{self as solving, Error, Solver};
use core::cell::RefCell;

/// A point, with the cost and the gradient there.
#[derive(Clone)]
struct Evaluation {
    point: Vec<f64>,
    cost: f64,
    gradient: Vec<f64>,
}

/// What the solver has been told.
struct History {
    first_cost: f64,
    best: Evaluation,
    /// Line searches ask for the cost and the gradient at each point, one after the other.
    latest: Evaluation,
}

impl History {
    /// Stands in for a point outside the function's domain. It is worse than the start, so that no
    /// line search accepts it, and lies on a parabola that is lowest a tenth of the way from the best point.
    fn wall(&self, point: &[f64]) -> Evaluation {
        let step: Vec<f64> = point
            .iter()
            .zip(&self.best.point)
            .map(|(to, from)| to - from)
            .collect();
        let along = |vector: &[f64]| step.iter().zip(vector).map(|(a, b)| a * b).sum::<f64>();
        let descent = along(&self.best.gradient).abs();
        let slope = 9.0 * descent / along(&step);
        Evaluation {
            point: point.to_vec(),
            cost: (self.first_cost + 4.0 * descent).next_up(),
            gradient: step.iter().map(|step| slope * step).collect(),
        }
    }
}

/// A scalar function to minimise: argmin's `CostFunction`, `Gradient` and `Hessian`.
///
/// Where the value or the gradient is not finite, the solver is shown a steep rise in its place,
/// so that a line search backs off. At the first point, that is an error.
pub struct Objective<'a, P> {
    start: P,
    value_and_grad: Function<'a, P, (f64, Vec<f64>)>,
    hessian: Option<Function<'a, P, Matrix<f64>>>,
    history: RefCell<Option<History>>,
    best: Best,
}

impl<'a, P: Differentiable + Clone> Objective<'a, P> {
    /// Takes the starting point, and a closure that calls `f::value_and_grad`.
    pub fn new<F: Real>(start: P, value_and_grad: impl Fn(&P) -> (F, Gradient<P>) + 'a) -> Self {
        let value_and_grad = Rc::new(move |parameters: &P| {
            let (value, gradient) = value_and_grad(parameters);
            (value.real_to_f64(), flatten(&gradient))
        });
        Self {
            start,
            value_and_grad,
            hessian: None,
            history: RefCell::new(None),
            best: Best::default(),
        }
    }

    /// Adds a closure that calls `f::hessian`, which Newton's methods need.
    #[must_use]
    pub fn with_hessian<F: Real>(self, hessian: impl Fn(&P) -> Matrix<F> + 'a) -> Self {
        let hessian = Rc::new(move |parameters: &P| widened(hessian(parameters)));
        Self {
            hessian: Some(hessian),
            ..self
        }
    }

    /// Runs `solver` from the starting point, for at most this many iterations.
    ///
    /// # Errors
    /// Those of the solver; also if it gives up at the start, or ends where the value is not finite.
    pub fn minimize<G, J, H, R>(
        self,
        solver: impl Solver<Self, FlatState<G, J, H, R>>,
        iterations: u64,
    ) -> Result<Solution<P>, Error> {
        let (function, best) = (self.value_and_grad.clone(), self.best.clone());
        run(
            self.start.clone(),
            self,
            &best,
            |parameters| function(parameters).0,
            solver,
            iterations,
        )
    }

    fn evaluated<T>(&self, point: &[f64], read: impl FnOnce(&Evaluation) -> T) -> Result<T, Error> {
        let mut history = self.history.borrow_mut();
        let history = match &mut *history {
            Some(history) if history.latest.point == point => history,
            Some(history) => {
                require_finite("a step of the solver", point, point)?;
                history.latest = self.evaluate(point).unwrap_or_else(|_| history.wall(point));
                if history.latest.cost < history.best.cost {
                    history.best = history.latest.clone();
                }
                history
            }
            none => {
                let first = self.evaluate(point)?;
                none.insert(History {
                    first_cost: first.cost,
                    best: first.clone(),
                    latest: first,
                })
            }
        };
        Ok(read(&history.latest))
    }

    fn evaluate(&self, point: &[f64]) -> Result<Evaluation, Error> {
        let (cost, gradient) = (self.value_and_grad)(&unflatten(&self.start, point));
        require_finite("the value", &[cost], point)?;
        self.best.note(point, cost);
        require_finite("the gradient", &gradient, point)?;
        Ok(Evaluation {
            point: point.to_vec(),
            cost,
            gradient,
        })
    }
}

impl<P: Differentiable + Clone> solving::CostFunction for Objective<'_, P> {
    type Param = Vec<f64>;
    type Output = f64;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Error> {
        self.evaluated(point, |there| there.cost)
    }
}

impl<P: Differentiable + Clone> solving::Gradient for Objective<'_, P> {
    type Param = Vec<f64>;
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, Error> {
        self.evaluated(point, |there| there.gradient.clone())
    }
}

impl<P: Differentiable + Clone> solving::Hessian for Objective<'_, P> {
    type Param = Vec<f64>;
    type Hessian = Matrix<f64>;

    fn hessian(&self, point: &Vec<f64>) -> Result<Matrix<f64>, Error> {
        let missing =
            || Error::msg("this solver needs a Hessian: add `with_hessian` to the objective");
        let hessian = self.hessian.as_ref().ok_or_else(missing)?(&unflatten(&self.start, point));
        require_finite("the Hessian", hessian.as_slice(), point)?;
        Ok(hessian)
    }
}
