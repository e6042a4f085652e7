use differentiate::prelude::*;

#[differentiate]
fn scaled(x: f64, times: usize) -> f64 { x * times as f64 }

#[differentiate]
fn energy(x: f64) -> f64 { scaled(x) }

fn main() {}
