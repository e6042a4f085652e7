//! A differentiated value in the error of a `Result` that the function keeps.
use differentiate::prelude::*;

#[differentiate]
fn f(x: f64) -> f64 {
    let root = if x < 0.0 { Err(x) } else { Ok(x.sqrt()) };
    root.unwrap_or_else(|error| error)
}

fn main() {}
