//! The siblings of std's methods, for receivers whose type the macro cannot see.

pub mod collections;
pub mod each;
mod linear;
pub mod maps;
mod rearrangements;
