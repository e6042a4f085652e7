//! Where a reference points, and what may be written through it.

pub mod order;
pub mod repoint;
pub mod writes;
