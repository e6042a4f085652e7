//! Finds why a loss whose value is fine has a gradient that is not.

use differentiate::inspect::Sweep;
use differentiate::prelude::*;

#[differentiate]
fn diffusion_length(variance: f64) -> f64 {
    2.0 * variance.sqrt()
}

#[differentiate(wrt(variances))]
fn loss(variances: &[f64], lengths: &[f64]) -> f64 {
    let mut total = 0.0;
    for (&variance, length) in variances.iter().zip(lengths) {
        total += (diffusion_length(variance) - length).powi(2);
    }
    total
}

fn main() {
    let (variances, lengths) = ([4.0, 0.0, 1.0], [3.0, 1.0, 2.0]);
    let (value, gradient) = loss::value_and_grad(&variances, &lengths);
    println!("loss {value}, gradient {gradient:?}");

    let trace = loss::trace(&variances, &lengths);
    let anomaly = trace.anomaly().expect("the gradient is not finite");
    println!("{anomaly}");
    assert_eq!(
        (anomaly.sweep(), anomaly.node().operation()),
        (Sweep::Backward, "sqrt")
    );
}
