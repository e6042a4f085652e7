//! A rule cannot reach what its closure captures.
use differentiate::prelude::*;

fn at(g: impl Fn(f64) -> f64, x: f64) -> f64 {
    g(x)
}

#[derivative(of = at, through(_g), vjp)]
fn at_vjp(
    _g: impl Fn(f64) -> f64,
    x: f64,
    g_vjp: impl Fn(f64) -> (f64, Box<dyn Fn(f64) -> f64>),
) -> (f64, impl Fn(f64) -> f64) {
    g_vjp(x)
}

#[differentiate]
fn f(x: f64) -> f64 {
    at(|t| t * x, x)
}

fn main() {}
