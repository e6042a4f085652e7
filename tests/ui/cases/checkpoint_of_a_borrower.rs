use differentiate::prelude::*;

#[differentiate(wrt(x))]
fn f(x: f64, scale: Option<&f64>) -> f64 {
    checkpoint(|| x * x * scale.copied().unwrap_or(1.0))
}

fn main() {}
