//! What is known without reading it: numbers, rules, and the basis of `library.rs.in`.

pub mod intrinsic;
pub mod number;
#[cfg(test)]
mod parity;
pub mod primitive;
pub mod rules;
