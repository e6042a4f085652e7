use differentiate::prelude::*;

#[differentiate]
fn f(x: &[f64]) -> f64 {
    softplus(x[0]) * x[1]
}
