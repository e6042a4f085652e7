//! The computation graph of a neuron, as a table and as a picture.
//!
//! `cargo run --example graph --features inspect -- [picture.svg | picture.dot]`

use differentiate::prelude::*;

#[differentiate(wrt(w, b))]
fn neuron(w: &[f64], b: f64, x: &[f64]) -> f64 {
    let sum = w[0] * x[0] + w[1] * x[1] + b;
    sum.tanh()
}

fn main() -> std::io::Result<()> {
    let trace = neuron::trace(&[-3.0, 1.0], 6.38, &[2.0, 0.5]);
    println!("{trace}");
    println!(
        "d neuron / d sum = {}",
        trace.gradient("sum").expect("`sum` is a variable")
    );

    match std::env::args().nth(1) {
        Some(path) if path.ends_with(".dot") => std::fs::write(path, trace.to_dot()),
        Some(path) => std::fs::write(path, trace.to_svg()),
        None => Ok(()),
    }
}
