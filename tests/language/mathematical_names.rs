//! Capitalised functions and variables, and a constructor that never says `Self`.
#![allow(non_snake_case)]
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3];

const N: usize = 2;

#[derive(Differentiable)]
struct Spot(f64, f64);

impl Spot {
    #[differentiate]
    fn at(u: f64, v: f64) -> Spot {
        Spot(u, v)
    }
}

#[differentiate]
fn P2(t: f64) -> f64 {
    1.5 * t * t - 0.5
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let spot = Spot::at(P2(x[0]), x.iter().copied().map(P2).sum());
    match (x.len(), x.last()) {
        (N, Some(T)) => T * spot.0 * spot.1,
        _ => 0.0,
    }
}
