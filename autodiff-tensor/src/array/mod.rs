//! The numbers behind a tensor, and the loops over them. Nothing here has a derivative.

mod convert;
pub mod convolution;
mod gemm;
pub mod kernels;
pub mod layout;
pub mod matrices;
pub mod pooling;
pub mod storage;
pub mod threads;
pub mod windows;
pub mod zip;
