//! kmeans: a Newton step on the clustering cost, with `grad` and `hvp`.

use benchmarks::Outcome;
use benchmarks::reference::{self, Case, EXACT};
use differentiate::prelude::*;
use std::process::ExitCode;

#[differentiate(second_order, wrt(centroids))]
fn cost(centroids: &[f64], points: &[f64], d: usize) -> f64 {
    let mut total = 0.0;
    for point in points.chunks_exact(d) {
        let mut nearest = f64::INFINITY;
        for centroid in centroids.chunks_exact(d) {
            let distance: f64 = centroid
                .iter()
                .zip(point)
                .map(|(c, p)| (c - p).powi(2))
                .sum();
            nearest = nearest.min(distance);
        }
        total += nearest;
    }
    total
}

/// The Hessian is diagonal, so its product with a vector of ones is that diagonal.
fn newton_step(centroids: &[f64], points: &[f64], d: usize) -> Vec<f64> {
    let gradient = cost::grad(centroids, points, d);
    let diagonal = cost::hvp(centroids, points, d, &vec![1.0; centroids.len()]);
    gradient.iter().zip(diagonal).map(|(g, h)| g / h).collect()
}

fn judge(case: &Case) -> Outcome {
    let centroids = case.numbers("input/centroids")?;
    let points = case.numbers("input/points")?;
    let d = case.numbers("input/points/0")?.len();
    match case.function() {
        "cost" => case.expect("output", &[cost(&centroids, &points, d)], EXACT),
        "dir" => case.expect("output", &newton_step(&centroids, &points, d), EXACT),
        _ => case.unknown_function(),
    }
}

fn main() -> ExitCode {
    benchmarks::run(|folder| reference::check(folder, "kmeans", judge))
}
