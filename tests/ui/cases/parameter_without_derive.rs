//! A parameter whose type lacks the derive.
use differentiate::prelude::*;

struct Settings {
    gain: f64,
}

#[differentiate]
fn f(x: f64, settings: &Settings) -> f64 {
    x * settings.gain
}

fn main() {
    f::grad(1.0, &Settings { gain: 2.0 });
}
