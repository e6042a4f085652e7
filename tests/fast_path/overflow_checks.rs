//! The tests that are worth building again with `overflow-checks`, as a target of their own.
#![allow(unused, clippy::all, reason = "as in `corners`")]

#[path = "../support/mod.rs"]
mod support;

#[macro_use]
mod judge;

#[path = "corners/integers.rs"]
mod integers;
mod loops;
#[path = "corners/panics.rs"]
mod panics;
mod temporaries;

use judge::numbers;
