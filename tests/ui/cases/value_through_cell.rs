//! A differentiated value written through a shared reference to a Cell, with no mut anywhere in sight.
use differentiate::prelude::*;
use std::cell::Cell;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let slot = Cell::new(0.0);
    slot.set(x[0] * x[1]);
    slot.get() * x[2]
}

fn main() {}
