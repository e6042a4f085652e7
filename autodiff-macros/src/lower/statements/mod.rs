//! Statements, and the variables that they declare and assign.

pub mod assign;
pub mod bind;
pub mod block;
pub mod compound;
pub mod local;
pub mod pattern;
