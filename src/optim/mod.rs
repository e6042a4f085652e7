//! Gradient descent on any [`Differentiable`] value, with the update rules of PyTorch.
//!
//! ```
//! use differentiate::optim::{Adam, Optimizer};
//! use differentiate::prelude::*;
//!
//! #[differentiate]
//! fn loss(point: &[f64; 2]) -> f64 {
//!     (point[0] - 1.0).powi(2) + (point[1] + 2.0).powi(2)
//! }
//!
//! let mut point = [0.0; 2];
//! let mut optimizer = Optimizer::new(&point, Adam::new(0.1));
//! for _ in 0..300 {
//!     let gradient = loss::grad(&point);
//!     optimizer.step(&mut point, &gradient);
//! }
//! assert!(loss(&point) < 1e-9);
//! ```

mod clip;
mod methods;
#[cfg(feature = "tensor")]
mod saved;
mod state;

pub use clip::clip_norm;
pub use methods::{Adam, AdamW, Method, Sgd};

use alloc::vec::Vec;
use autodiff_runtime::{Differentiable, check_shape};
use core::fmt;

#[cfg(feature = "tensor")]
use crate::parameters::file::records;
use crate::parameters::layout::{is_writable, layout};
use state::State;

/// Updates one model by a [`Method`], and remembers what that needs between steps.
#[derive(Clone)]
pub struct Optimizer<M> {
    method: M,
    max_norm: Option<f64>,
    state: State,
    /// The parameters as a file groups them.
    #[cfg(feature = "tensor")]
    tensors: Vec<records::Record>,
}

impl<M: Method> Optimizer<M> {
    /// An optimiser for values with the parameters of `model`.
    pub fn new(model: &(impl Differentiable + ?Sized), method: M) -> Self {
        Self {
            method,
            max_norm: None,
            state: State::new(layout(model), M::MOMENTS.len()),
            #[cfg(feature = "tensor")]
            tensors: records::of_parameters(model),
        }
    }

    /// Has each step clip its gradient as [`clip_norm`] does, leaving out frozen parameters.
    ///
    /// # Panics
    /// If `max_norm` is negative or NaN.
    #[must_use]
    #[track_caller]
    pub fn clip_norm(mut self, max_norm: f64) -> Self {
        self.max_norm = Some(methods::non_negative("the largest norm", max_norm));
        self
    }

    /// Moves `model` one step against `gradient`.
    ///
    /// # Panics
    /// Before changing anything, if the model or the gradient has another shape than the model
    /// that the optimiser was made for, or if a float of the model is shared or borrowed.
    #[track_caller]
    pub fn step<T: Differentiable + ?Sized>(&mut self, model: &mut T, gradient: &T::Gradient) {
        check_shape("gradient", "model", model, gradient);
        assert!(
            self.state.fits(model),
            "the optimiser was made for a model of another shape"
        );
        assert!(
            is_writable(model),
            "an optimiser cannot change floats that are shared or borrowed"
        );
        self.state.receive(gradient);
        if let Some(max_norm) = self.max_norm {
            self.state.clip(max_norm);
        }
        self.state.update(model, &self.method);
    }

    /// The learning rate.
    pub fn rate(&self) -> f64 {
        self.method.rate()
    }

    /// Changes the learning rate, as a schedule does.
    ///
    /// # Panics
    /// If `rate` is negative or NaN.
    #[track_caller]
    pub fn set_rate(&mut self, rate: f64) {
        self.method
            .set_rate(methods::non_negative("the learning rate", rate));
    }

    /// Keeps the [parameter](crate::parameters) called `name`, or all those under it, as they are:
    /// `layers.1` covers `layers.1.bias`, but not `layers.10.bias`, and `""` covers everything.
    ///
    /// # Panics
    /// If there is no such parameter.
    #[track_caller]
    pub fn freeze(&mut self, name: &str) {
        self.set_frozen(name, true);
    }

    /// Undoes [`freeze`](Self::freeze). The parameters go on from the state in which they stopped.
    ///
    /// # Panics
    /// If there is no such parameter.
    #[track_caller]
    pub fn unfreeze(&mut self, name: &str) {
        self.set_frozen(name, false);
    }

    #[track_caller]
    fn set_frozen(&mut self, name: &str, is_frozen: bool) {
        let mut found = false;
        for parameter in &mut self.state.parameters {
            let rest = parameter.entry.name.strip_prefix(name);
            if rest.is_some_and(|rest| name.is_empty() || rest.is_empty() || rest.starts_with('.'))
            {
                (parameter.is_frozen, found) = (is_frozen, true);
            }
        }
        if !found {
            let names: Vec<_> = self
                .state
                .parameters
                .iter()
                .take(8)
                .map(|parameter| &parameter.entry.name)
                .collect();
            panic!("the model has no parameter `{name}`; its first are {names:?}");
        }
    }
}

impl<M: fmt::Debug> fmt::Debug for Optimizer<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Optimizer")
            .field("method", &self.method)
            .field("max_norm", &self.max_norm)
            .finish_non_exhaustive()
    }
}
