//! Written types, and what rustc infers where none is written.

mod coercions;
mod counts;
pub mod defaults;
pub mod dropped;
pub mod escapes;
pub mod written;
