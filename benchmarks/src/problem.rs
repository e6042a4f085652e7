//! What the table needs of a problem.

use crate::Outcome;
use crate::check::{self, ROUNDING};

/// A function with its data, and the derivative that is timed against it.
pub trait Problem: Sync {
    /// The results of the plain function.
    fn plain(&self) -> Vec<f64>;

    fn derivative(&self) -> Vec<f64>;

    /// The work that is timed.
    fn differentiate(&self) {
        std::hint::black_box(self.derivative());
    }

    fn check_against_differences(&self) -> Outcome;

    /// Compares two computations of the derivative that should differ only in rounding.
    fn compare_derivatives(&self, what: &str, got: &[f64], want: &[f64]) -> Outcome {
        check::compare(what, got, want, ROUNDING)
    }

    /// The same derivative from a hand-written adjoint.
    fn by_hand(&self) -> Option<Vec<f64>> {
        None
    }

    /// The same problem as the Python peers know it.
    fn for_peers(&self) -> Option<PeerCall<'_>>;

    /// The scalar function behind the problem.
    fn objective(&self) -> Option<&dyn Objective>;
}

/// A scalar function with all its parameters in one flat list. As a problem, its gradient is timed.
pub trait Objective: Sync {
    /// The parameters at which the function is timed.
    fn start(&self) -> &[f64];

    fn value(&self, x: &[f64]) -> f64;

    fn grad(&self, x: &[f64]) -> Vec<f64>;

    fn grad_into(&self, x: &[f64], gradient: &mut [f64]) -> f64;

    fn compare_gradients(&self, what: &str, got: &[f64], want: &[f64]) -> Outcome {
        check::compare(what, got, want, ROUNDING)
    }

    fn grad_by_hand(&self, _x: &[f64]) -> Option<Vec<f64>> {
        None
    }

    fn peer_call(&self) -> Option<PeerCall<'_>> {
        None
    }

    fn products(&self) -> Option<&dyn Products> {
        None
    }
}

/// An objective's first and second derivatives along a direction.
pub trait Products {
    fn jvp(&self, x: &[f64], direction: &[f64]) -> f64;

    fn hvp(&self, x: &[f64], direction: &[f64]) -> Vec<f64>;
}

impl<T: Objective> Problem for T {
    fn plain(&self) -> Vec<f64> {
        vec![self.value(self.start())]
    }

    fn derivative(&self) -> Vec<f64> {
        self.grad(self.start())
    }

    fn check_against_differences(&self) -> Outcome {
        check::objective(self)
    }

    fn compare_derivatives(&self, what: &str, got: &[f64], want: &[f64]) -> Outcome {
        self.compare_gradients(what, got, want)
    }

    fn by_hand(&self) -> Option<Vec<f64>> {
        self.grad_by_hand(self.start())
    }

    fn for_peers(&self) -> Option<PeerCall<'_>> {
        self.peer_call()
    }

    fn objective(&self) -> Option<&dyn Objective> {
        Some(self)
    }
}

/// A function of the scripts in `peers/`, with its arguments.
pub struct PeerCall<'a> {
    pub function: &'static str,
    /// Each array's shape, and its entries row after row.
    pub arrays: Vec<(Vec<usize>, &'a [f64])>,
    /// Keyword arguments that a peer may compile in.
    pub constants: serde_json::Value,
}

/// How much work a problem is built with.
#[derive(Clone, Copy)]
pub enum Scale {
    Usual,
    Tenfold,
}

impl Scale {
    /// The size for work that grows in proportion to it.
    pub fn linear(self, usual: usize) -> usize {
        self.polynomial(usual, 1)
    }

    /// The size for work that grows like its power `degree`.
    pub fn polynomial(self, usual: usize, degree: u8) -> usize {
        match self {
            Self::Usual => usual,
            Self::Tenfold => (usual as f64 * 10_f64.powf(1.0 / f64::from(degree))).round() as usize,
        }
    }
}

/// A row of the table.
pub struct Workload {
    pub name: &'static str,
    /// The most that the derivative should cost, in runs of the plain function.
    pub target: Option<f64>,
    pub build: fn(Scale) -> Box<dyn Problem>,
}
