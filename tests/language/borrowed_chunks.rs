//! Reading iterators over a `&mut` chunk of a struct's field.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[derive(Differentiable)]
struct Body {
    at: [f64; 4],
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut body = Body {
        at: [x[0], x[1], x[2], x[3]],
    };
    for chunk in body.at.chunks_exact_mut(2) {
        chunk[0] = chunk.iter().map(|c| c * chunk[1].tanh()).sum();
    }
    body.at[0] * body.at[2]
}
