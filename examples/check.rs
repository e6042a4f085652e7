//! `check` catches a hand-written rule with a slip in it, and names the entries that it spoils.

use differentiate::prelude::*;

fn gaussian(x: f64) -> f64 {
    (-x * x).exp()
}

#[derivative(of = gaussian, result = y)]
fn gaussian_slope(x: f64, y: f64) -> f64 {
    -x * y // The factor of 2 is missing.
}

#[derive(Differentiable)]
struct Peaks {
    heights: Vec<f64>,
    centres: Vec<f64>,
}

#[differentiate(wrt(peaks))]
fn signal(peaks: &Peaks, at: f64) -> f64 {
    let pairs = peaks.heights.iter().zip(&peaks.centres);
    pairs
        .map(|(height, centre)| height * gaussian(at - centre))
        .sum()
}

fn main() {
    let peaks = Peaks {
        heights: vec![1.0, 2.0],
        centres: vec![0.0, 1.5],
    };
    let report = signal::check(&peaks, 1.0)
        .expect_err("the rule is wrong")
        .to_string();
    println!("{report}");
    assert!(report.contains("peaks.centres[1]") && !report.contains("heights"));
}
