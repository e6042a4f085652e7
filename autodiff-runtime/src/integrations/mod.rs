//! Other crates' types and functions, each behind the feature of its name.
#![allow(
    clippy::needless_arbitrary_self_type,
    clippy::too_many_arguments,
    clippy::type_complexity,
    reason = "macros write the siblings' signatures, and take a receiver like any parameter"
)]

#[cfg(feature = "argmin")]
mod argmin;
#[cfg(feature = "num-complex")]
pub mod complex;
#[cfg(any(feature = "nalgebra", feature = "ndarray", feature = "num-complex"))]
pub mod dense;
#[cfg(feature = "libm")]
pub mod libm;
#[cfg(feature = "nalgebra")]
pub mod nalgebra;
mod namesakes;
#[cfg(feature = "ndarray")]
pub mod ndarray;

pub use namesakes::*;
