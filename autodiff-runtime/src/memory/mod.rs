//! All the unsafe code of the runtime: recycled memory, and two small kinds of type erasure.
#![allow(unsafe_code)]

mod accessor;
mod buffer;
mod kept;
mod pool;
mod pooled;

pub(crate) use accessor::Accessor;
pub use buffer::Buffer;
pub use kept::Kept;
pub(crate) use pooled::Pooled;
