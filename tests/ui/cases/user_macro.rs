//! A differentiated value given to a macro that may be compiled out.
use differentiate::prelude::*;

#[cfg(all())]
macro_rules! square {
    ($x:expr) => {
        $x * $x
    };
}

#[differentiate]
fn f(x: f64) -> f64 {
    square!(x)
}

fn main() {}
