//! A differentiated value stored in a type without the derive.
use differentiate::prelude::*;

struct Pair {
    left: f64,
    right: f64,
}

#[differentiate]
fn f(x: f64) -> f64 {
    let pair = Pair {
        left: x,
        right: 1.0,
    };
    pair.left * pair.right
}

fn main() {}
