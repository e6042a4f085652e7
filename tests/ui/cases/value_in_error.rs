//! A differentiated value in the error of a `Result`.
use differentiate::prelude::*;

#[differentiate]
fn f(x: f64) -> Result<f64, f64> {
    if x < 0.0 {
        return Err(x);
    }
    Ok(x.sqrt())
}

fn main() {}
