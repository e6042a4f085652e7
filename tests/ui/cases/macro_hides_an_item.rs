use differentiate::prelude::*;

// Under a condition, it is not expanded.
#[cfg(all())]
macro_rules! louder {
    () => { const GAIN: f64 = 6.0; };
}

const GAIN: f64 = 3.0;

#[differentiate]
fn by_gain(x: f64) -> f64 {
    louder!();
    GAIN * x
}

fn main() {}
