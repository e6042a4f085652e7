//! The numbers behind a tensor, and the loops over them. Nothing here has a derivative.

mod convert;
mod gemm;
pub mod kernels;
pub mod layout;
pub mod matrices;
pub mod storage;
pub mod zip;
