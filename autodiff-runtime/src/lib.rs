//! The traits and local derivatives behind the `differentiate` crate, which is the one to depend on.
//!
//! Generated code keeps derivatives in *shadows*, storage that mirrors a value. Each differentiated
//! function has a *sibling* per mode, whose parameters receive their callers' shadows through *ports*;
//! a reverse sibling returns a *pullback*. All of that is hidden, and outside the compatibility promise.
#![no_std]
#![deny(unsafe_code)]

#[doc(hidden)]
pub extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[macro_use]
mod arity;

#[deny(missing_docs)]
mod activations;
mod call;
#[doc(hidden)]
pub mod check;
#[doc(hidden)]
pub mod checkpoint;
#[deny(missing_docs)]
#[doc(hidden)]
pub mod confirm;
mod differentiable;
#[doc(hidden)]
pub mod entry;
#[doc(hidden)]
pub mod fast;
#[cfg(any(
    feature = "argmin",
    feature = "libm",
    feature = "nalgebra",
    feature = "ndarray",
    feature = "num-complex"
))]
#[doc(hidden)]
pub mod integrations;
mod leaves;
mod lend;
#[doc(hidden)]
pub mod lenient;
mod math;
#[deny(missing_docs)]
mod matrix;
mod memory;
#[doc(hidden)]
pub mod methods;
mod number;
#[doc(hidden)]
pub mod op;
#[cfg(any(
    feature = "tensor",
    feature = "nalgebra",
    feature = "ndarray",
    feature = "num-complex"
))]
mod pairwise;
#[cfg(feature = "rayon")]
#[doc(hidden)]
pub mod parallel;
mod plain;
mod port;
mod probe;
mod pullback;
#[deny(missing_docs)]
mod real;
#[doc(hidden)]
pub mod refusal;
#[doc(hidden)]
pub mod rules;
mod shadow;
mod shape;
mod support;
#[cfg(feature = "tensor")]
#[deny(missing_docs)]
mod tensor;
#[cfg(feature = "inspect")]
pub mod trace;

pub use activations::{Activations, relu, sigmoid, softplus};
pub use check::CheckError;
pub use checkpoint::checkpoint;
pub use differentiable::{Differentiable, Gradient, detach, zero_gradient};
pub use matrix::Matrix;
pub use memory::release_memory;
pub use real::Real;
pub use shadow::NoGradient;
#[cfg(feature = "tensor")]
pub use tensor::{Mask, Operand, Tensor};

// `#[differentiate]` finds the runtime at `::differentiate::__private`, here as anywhere.
#[cfg(any(feature = "tensor", feature = "libm"))]
extern crate self as differentiate;
#[cfg(any(feature = "tensor", feature = "libm"))]
use crate as __private;

#[doc(hidden)]
pub use {
    crate::methods::each::{ProbeTarget, context},
    crate::op::{ForwardOp, ReverseOp, SecondOp},
    call::*,
    differentiable::*,
    leaves::*,
    lend::*,
    memory::{Buffer, Kept},
    num_traits,
    number::*,
    plain::*,
    port::*,
    probe::Probe,
    pullback::*,
    real::*,
    shadow::*,
    shape::*,
    support::*,
};
