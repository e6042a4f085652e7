//! Arrays, matrices and complex numbers as flat lists of floats.
//!
//! A type gives its [`Layout`], and an operation its [`DenseRule`]. The siblings of all three modes
//! follow from those: second order runs the same rule on floats that carry tangents.

#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub mod building;
mod cells;
mod layout;
mod operands;
mod operators;
#[cfg(any(feature = "nalgebra", feature = "ndarray"))]
pub(crate) mod parts;
mod positions;
mod rule;
pub mod rules;
mod siblings;
mod step;

pub use cells::*;
pub use layout::*;
pub use operands::*;
pub use operators::*;
pub use positions::Positions;
pub use rule::*;
pub use siblings::*;
pub use step::*;
