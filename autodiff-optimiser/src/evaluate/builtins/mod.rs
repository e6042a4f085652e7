//! What is known without reading it: numbers, rules, and the basis of `library.rs.in`.

pub mod intrinsic;
pub mod number;
pub mod primitive;
pub mod rules;
