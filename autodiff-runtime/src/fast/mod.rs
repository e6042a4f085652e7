//! What the code of the fast path calls. A number with lanes is an array.

mod arithmetic;
mod assumptions;
mod dispatch;
mod eager;
mod floats;
mod matrices;
mod net;
mod retry;
mod rows;
mod segments;
mod storage;
mod tape;
#[cfg(feature = "rayon")]
mod threads;

pub use crate::memory::Buffer;
pub use crate::memory::{AnyRef, is_type, retyped, viewed};
pub use crate::protocol::Gradient;
pub use alloc::collections;
pub use arithmetic::*;
pub use assumptions::*;
pub use core::mem::swap;
pub use core::option::Option::{None, Some};
pub use dispatch::{Isa, dispatch, dispatch_narrow};
pub use eager::*;
pub use floats::Floats;
pub use matrices::*;
pub use net::{CanBeCopied, CannotBeCopied, Net, agree, on_first_call};
pub use retry::{Earlier, is_spoilt};
pub use rows::Rows;
pub use segments::{bytes, copy, fills_segment, needs_segments};
pub use storage::*;
pub use tape::Tape;
#[cfg(feature = "rayon")]
pub use threads::{in_parallel, release_parts};

/// Stands in for an instance of a generic function whose types do not meet its bounds.
pub trait NoInstance {
    #[inline(always)]
    fn __run<Arguments, R>(_: Arguments) -> Option<R> {
        None
    }
}

impl<T> NoInstance for T {}

/// Leaves the call to the general path.
#[inline(always)]
pub fn give_up<T>() -> Option<T> {
    core::hint::cold_path();
    None
}
