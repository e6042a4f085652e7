//! Sparse Jacobians and Hessians, from products with vectors.
//!
//! `search` finds the pattern, `colouring` groups the columns or rows that one product can carry,
//! and `plan` reads the entries out of those products. `jacobian` and `hessian` keep a plan for as
//! long as it fits.

#[deny(missing_docs)]
mod cache;
mod colouring;
mod hessian;
mod jacobian;
mod marks;
#[deny(missing_docs)]
mod matrix;
mod pattern;
mod plan;
mod probe;
mod products;
mod random;
mod reads;
mod search;

pub use cache::Sparsity;
pub use hessian::{Trial, hessian};
pub use jacobian::{Optimised, jacobian};
pub use marks::{Bits, Circuit, Reach, Trail};
pub use matrix::SparseMatrix;
#[cfg(feature = "std")]
pub(crate) use plan::FEW_COLUMNS;
pub(crate) use {pattern::Pattern, plan::entries, products::Products, random::weight};
