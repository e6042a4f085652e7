//! Where values are kept, and how they are read and written.

pub mod chosen;
mod collections;
pub mod input;
pub mod places;
pub mod recycle;
pub mod sequence;
pub mod storage;
pub mod tables;
