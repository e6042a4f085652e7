//! The siblings of std's methods, for receivers whose type the macro cannot see.

mod collecting;
pub mod collections;
pub mod draws;
pub mod each;
mod linear;
pub mod maps;
mod rearrangements;
