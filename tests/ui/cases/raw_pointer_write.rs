//! A buffer overwritten through a raw pointer taken before it held anything differentiated.
use differentiate::prelude::*;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut buffer = [1.0, 2.0];
    let p = buffer.as_mut_ptr();
    unsafe {
        p.add(1).write(x[0] * x[1]);
    }
    buffer[1] * x[2]
}

fn main() {}
