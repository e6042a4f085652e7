//! Functions, branches, loops, jumps and checkpoints.

pub mod accessor;
pub mod branches;
pub mod checkpoint;
pub mod function;
pub mod getter;
pub mod jumps;
pub mod loops;
pub mod segments;
