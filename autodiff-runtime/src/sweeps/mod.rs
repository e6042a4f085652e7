//! How the general path's sweeps save, recompute, vectorise and share out their work.

#[doc(hidden)]
pub mod checkpoint;
mod keeper;
mod kernels;
#[cfg(feature = "rayon")]
pub mod parallel;
mod tapes;

pub use {keeper::*, kernels::*, tapes::*};
