//! hello: the protocol's smallest example.

use differentiate::prelude::*;

#[differentiate]
pub fn square(x: f64) -> f64 {
    x * x
}
