//! One step of evaluation for each construct of Rust.

pub mod call;
pub mod closure;
pub mod control;
pub mod derived;
pub mod expr;
pub mod method;
pub mod objects;
pub mod operations;
pub mod pattern;
pub mod recursion;
pub mod routine;
mod std_traits;
