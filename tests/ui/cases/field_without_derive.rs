//! A field whose type lacks the derive.
use differentiate::prelude::*;

struct Settings(f64);

#[derive(Differentiable)]
struct Model {
    weight: f64,
    settings: Settings,
}

fn main() {}
