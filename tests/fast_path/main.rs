//! The fast path, on inputs long enough to fill its lanes. With debug assertions the same tests
//! judge the general path; `cargo test --profile fast-path` turns them off.

#[path = "../support/mod.rs"]
mod support;

#[macro_use]
mod judge;

mod budget;
mod callers;
mod collections;
mod const_parameters;
mod corners;
mod edges;
mod extremes;
mod generics;
mod handing_over;
mod language;
mod library;
mod loops;
mod macros;
mod memory;
mod nests;
mod objects;
mod one_pass;
mod places;
mod recursion;
mod rows;
mod rules;
mod segments;
mod sequences;
mod signatures;
mod std_traits;
mod temporaries;
mod variants;
mod whole_crate;

use judge::numbers;
