//! `as_chunks`, with and without its length written.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3, -0.4, 0.9, 1.1];

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (pairs, rest) = x.as_chunks::<2>();
    let mut total = rest[0];
    for [a, b] in pairs {
        total += a * b.sin();
    }
    let squares: Vec<f64> = x.iter().map(|v| v * v).collect();
    let triples: &[[f64; 3]] = squares[1..].as_chunks().0;
    total * pairs[1][0] * triples.iter().map(|it| it[0] * it[2]).sum::<f64>()
}
