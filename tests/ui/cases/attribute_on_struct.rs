//! The attribute where the derive belongs.
use differentiate::prelude::*;

#[differentiate]
struct Point {
    x: f64,
}

fn main() {}
