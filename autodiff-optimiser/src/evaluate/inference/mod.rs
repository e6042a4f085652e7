//! Written types, and what rustc infers where none is written.

pub mod defaults;
pub mod dropped;
pub mod written;
