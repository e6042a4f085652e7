//! Macros that declare their caller's variables, and one that is declared in the body.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3, 0.4];

macro_rules! constants {
    ($($name:ident = $value:expr),+) => { $(let $name: f64 = $value;)+ };
}

#[differentiate]
fn shadowed(x: f64) -> f64 {
    let gain = 2.0;
    let first = gain * x;
    constants!(gain = 5.0, offset = 0.5);
    first * (gain * x + offset)
}

#[differentiate]
fn macro_defined_while_constant(x: f64) -> f64 {
    let mut total = 0.0;
    macro_rules! twice {
        () => {
            total * 2.0
        };
    }
    total += x;
    twice!() * x
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (mut total, term) = (0.0, x[1]);
    macro_rules! add {
        ($value:expr) => {
            let term = $value;
            total += term * x[0];
        };
    }
    for i in 0..x.len() {
        add!(x[i] * term);
    }
    total * shadowed(x[2]) + macro_defined_while_constant(x[1])
}
