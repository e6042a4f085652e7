//! A differentiated value stored in a skipped field.
use differentiate::prelude::*;

#[derive(Differentiable)]
struct State {
    level: f64,
    #[differentiable(skip)]
    cache: f64,
}

#[differentiate(second_order)]
fn f(x: f64) -> f64 {
    let state = State {
        level: x,
        cache: x * x,
    };
    state.level + state.cache
}

fn main() {}
