//! The traits and local derivatives behind the `differentiate` crate, which is the one to depend on.
//!
//! The modules are layers, and each imports only from those before it. All but the names that
//! `differentiate` exports is hidden, and outside the compatibility promise.
#![no_std]
#![deny(unsafe_code)]

#[doc(hidden)]
pub extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod features;

mod memory;

#[macro_use]
mod protocol;

#[cfg(feature = "inspect")]
pub mod trace;

#[doc(hidden)]
pub mod rules;

mod std_types;

#[macro_use]
mod guards;

mod sweeps;

#[doc(hidden)]
pub mod entry_points;

#[doc(hidden)]
pub mod fast;

#[doc(hidden)]
pub mod sparse;

#[doc(hidden)]
pub mod objects;

#[deny(missing_docs)]
pub mod implicit;

#[cfg(any(
    feature = "argmin",
    feature = "libm",
    feature = "nalgebra",
    feature = "ndarray",
    feature = "num-complex"
))]
#[doc(hidden)]
pub mod integrations;

mod vocabulary;

pub use entry_points::{Matrix, check::CheckError};
#[doc(hidden)]
pub use memory::instruction_sets::with_avx2;
pub use memory::release_memory;
pub use protocol::{Differentiable, Gradient, NoGradient, Real, detach, zero_gradient};
pub use rules::activations::{Activations, relu, sigmoid, softplus};
pub use sparse::{SparseMatrix, Sparsity};
pub use sweeps::checkpoint::checkpoint;
#[doc(hidden)]
pub use vocabulary::*;

// `#[differentiate]` finds the runtime at `::differentiate::__private`, here as anywhere.
#[cfg(feature = "libm")]
extern crate self as differentiate;
#[cfg(feature = "libm")]
use crate as __private;
