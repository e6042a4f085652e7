//! What one call leaves for the next.

use super::plan::Plan;
use alloc::vec::Vec;
use core::fmt;

/// The pattern of a sparse Jacobian or Hessian and its colouring, kept from one call to the next.
///
/// Every call checks that it still fits, and renews it if not. Keep one for each matrix.
#[derive(Clone, Default)]
pub struct Sparsity(pub(super) Contents);

#[derive(Clone, Default)]
pub(super) enum Contents {
    #[default]
    Empty,
    Jacobian {
        plan: Plan,
        /// The [`Trail`](super::Trail) of each input.
        starts: Vec<f64>,
        /// That of each output, when the pattern was found.
        trails: Vec<f64>,
    },
    Hessian {
        plan: Plan,
        /// The [`Circuit`](super::Circuit) of the result, when the pattern was found.
        circuit: Vec<f64>,
    },
}

impl Sparsity {
    /// An empty cache, which its first use fills.
    pub const fn new() -> Self {
        Self(Contents::Empty)
    }
}

impl fmt::Debug for Sparsity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut summary = f.debug_struct("Sparsity");
        if let Contents::Jacobian { plan, .. } | Contents::Hessian { plan, .. } = &self.0 {
            summary
                .field("shape", &(plan.pattern.rows(), plan.pattern.columns))
                .field("entries", &plan.pattern.indices.len())
                .field("colours", &plan.colours());
        }
        summary.finish()
    }
}
