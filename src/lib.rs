//! Automatic differentiation of ordinary Rust functions, at compile time.
//!
//! ```
//! use differentiate::prelude::*;
//!
//! #[differentiate(wrt(w, b))]
//! fn squared_error(w: f64, b: f64, x: f64, target: f64) -> f64 {
//!     (w * x + b - target).powi(2)
//! }
//!
//! let (value, (dw, db)) = squared_error::value_and_grad(2.0, 1.0, 3.0, 5.0);
//! assert_eq!((value, dw, db), (4.0, 12.0, 4.0));
//! ```
//!
//! The function itself is untouched. Beside it stands a type of the same name, with *entry points* such as
//! `grad`, `jvp` and `jacobian`. The README lists them all, and leads to the manual.
#![no_std]
#![deny(missing_docs)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

// `#[differentiate]` finds the runtime at `::differentiate`, here as anywhere.
#[cfg(feature = "tensor")]
extern crate self as differentiate;

#[cfg(feature = "argmin")]
pub mod argmin;
#[cfg(feature = "tensor")]
pub mod nn;
pub mod optim;
pub mod parameters;

pub use autodiff_macros::{Differentiable, derivative, differentiate};
pub use autodiff_runtime::{
    Activations, CheckError, Differentiable, Gradient, Matrix, NoGradient, Real, SparseMatrix,
    Sparsity, checkpoint, detach, implicit, relu, sigmoid, softplus, zero_gradient,
};
#[cfg(feature = "tensor")]
pub use autodiff_tensor::{Mask, Operand, Tensor};

/// Gives back to the system the memory that this thread keeps for its next derivative and its next tensors.
///
/// Each thread has its own. For rayon's, call `rayon::broadcast(|_| release_memory())` as well.
pub fn release_memory() {
    autodiff_runtime::release_memory();
    #[cfg(feature = "tensor")]
    autodiff_tensor::release_spares();
}

/// What `f::trace` returns.
#[cfg(feature = "inspect")]
pub mod inspect {
    pub use autodiff_runtime::trace::{
        Anomaly, Node, Operand, SourceLine, Sweep, Trace, Values, Variable,
    };
}

/// What generated code calls. Outside the compatibility promise.
#[doc(hidden)]
pub use {
    autodiff_optimiser::{fast_path as __fast_path, outline as __outline},
    autodiff_runtime as __private,
};

/// Everything that a differentiated program needs: `use differentiate::prelude::*;`.
pub mod prelude {
    #[cfg(feature = "tensor")]
    pub use crate::Tensor;
    pub use crate::{
        Differentiable, Gradient, Matrix, checkpoint, derivative, detach, relu, sigmoid, softplus,
        zero_gradient,
    };
    // In this crate's root, the name is also that of the crate.
    pub use autodiff_macros::differentiate;
}

#[cfg(doctest)]
#[doc = include_str!("../docs/rules.md")]
struct RulesManual;

#[cfg(all(
    doctest,
    feature = "argmin",
    feature = "libm",
    feature = "nalgebra",
    feature = "ndarray",
    feature = "num-complex"
))]
#[doc = include_str!("../docs/integrations.md")]
struct IntegrationsManual;

#[cfg(all(doctest, feature = "nalgebra"))]
#[doc = include_str!("../docs/science.md")]
struct ScienceManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/debugging.md")]
struct DebuggingManual;

#[cfg(all(doctest, feature = "tensor"))]
#[doc = include_str!("../docs/training.md")]
struct TrainingManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/supported-rust.md")]
struct SupportedRustManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/edge-values.md")]
struct EdgeValuesManual;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "tensor"))]
#[doc = include_str!("../docs/tensors.md")]
struct TensorsManual;

#[cfg(all(doctest, feature = "tensor"))]
#[doc = include_str!("../docs/tutorial.md")]
struct Tutorial;

#[cfg(all(doctest, feature = "tensor"))]
#[doc = include_str!("../docs/from-pytorch.md")]
struct PyTorchManual;

#[cfg(doctest)]
#[doc = include_str!("../docs/performance.md")]
struct PerformanceManual;
