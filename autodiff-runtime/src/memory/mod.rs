//! All the unsafe code of the runtime: recycled memory, type erasure, runs of elements and AVX
//! registers. It knows nothing of derivatives.
#![allow(unsafe_code)]

mod accessor;
mod blocks;
mod buffer;
#[cfg(feature = "std")]
mod free_lists;
mod inline;
pub(crate) mod instruction_sets;
mod kept;
mod pages;
mod pool;
mod pooled;
#[cfg(all(feature = "std", target_arch = "x86_64"))]
pub(crate) mod registers;
mod retype;
mod run;

pub(crate) use accessor::Accessor;
pub use buffer::Buffer;
#[cfg(feature = "rayon")]
pub(crate) use free_lists::without_recycling;
pub(crate) use inline::Inline;
pub use inline::{Nameless, StandsFor};
pub use kept::Kept;
pub(crate) use pages::vec_with_room;
pub use pool::release_memory;
pub(crate) use pooled::Pooled;
pub use retype::{AnyRef, is_type, retyped, viewed};
pub(crate) use run::{Abreast, as_runs, run, run_mut};

/// Runs what is rarely needed, out of line. On x86-64 it borrows the one calling convention that
/// preserves float registers, so that a loop around it need not keep its sums in memory.
#[cfg(target_arch = "x86_64")]
#[cold]
#[inline(never)]
#[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
pub(crate) extern "win64-unwind" fn rarely<R, F: FnOnce() -> R>(work: F) -> R {
    work()
}

#[cfg(not(target_arch = "x86_64"))]
#[cold]
#[inline(never)]
pub(crate) fn rarely<R, F: FnOnce() -> R>(work: F) -> R {
    work()
}

/// A cache line, so that no SIMD load straddles two.
const ALIGN: usize = 64;
