//! A differentiated value parked in a thread-local and fetched by a plain function that takes no arguments.
use differentiate::prelude::*;
use std::cell::Cell;

thread_local! { static GAIN: Cell<f64> = const { Cell::new(0.0) }; }

fn gain() -> f64 {
    GAIN.get()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    GAIN.with(|g| g.set(x[0].exp()));
    gain() * x[1] + x[2]
}

fn main() {}
