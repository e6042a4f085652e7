//! The benchmark problems, and what the programs that run them share.

// A build of only some problems leaves helpers of the others unused.
#![cfg_attr(not(all(feature = "gradbench", feature = "everyday")), allow(unused))]

pub mod check;
pub mod everyday;
pub mod memory;
pub mod problem;
pub mod problems;
pub mod protocol;
pub mod random;
pub mod reference;
pub mod timing;

/// A result whose error is a message for the person at the terminal.
pub type Outcome<T = ()> = Result<T, String>;
