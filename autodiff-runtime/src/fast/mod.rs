//! What the code of the fast path calls. A number with lanes is an array.

mod arithmetic;
mod dispatch;
mod eager;
mod matrices;
mod retry;
mod storage;
mod tape;
#[cfg(feature = "rayon")]
mod threads;
mod witness;

pub use crate::Buffer;
pub use arithmetic::*;
pub use core::option::Option::{None, Some};
pub use dispatch::{Isa, dispatch};
pub use eager::*;
pub use matrices::*;
pub use retry::{Earlier, is_spoilt};
pub use storage::*;
pub use tape::Tape;
#[cfg(feature = "rayon")]
pub use threads::{in_parallel, release_parts};
pub use witness::*;

/// Leaves the call to the general path.
#[cold]
#[inline(always)]
pub fn give_up<T>() -> Option<T> {
    None
}
