//! A user macro that shadows debug_assert! and assigns to its argument.
use differentiate::prelude::*;

macro_rules! debug_assert {
    ($v:ident > $floor:expr) => {
        if $v <= $floor {
            $v *= $v;
        }
    };
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut level = x[0] * x[1];
    debug_assert!(level > 0.0);
    level * x[2]
}

fn main() {}
