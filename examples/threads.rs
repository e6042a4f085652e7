//! Fits a mixture of Gaussians, with the points shared among threads by rayon.
//!
//! `cargo run --release --features rayon --example threads`

use std::time::Instant;

use differentiate::prelude::*;
use rayon::prelude::*;

const DIMENSIONS: usize = 16;
const POINTS: usize = 4000;
const CENTRES: [f64; 4] = [-3.0, -1.0, 1.0, 3.0];

/// Of an even mixture of unit Gaussians, up to a constant.
#[differentiate(wrt(means))]
fn log_density(means: &[f64], point: &[f64]) -> f64 {
    let mut density = 0.0;
    for mean in means.chunks_exact(DIMENSIONS) {
        let distance: f64 = mean.iter().zip(point).map(|(m, p)| (m - p) * (m - p)).sum();
        density += (-0.5 * distance).exp();
    }
    density.ln()
}

#[differentiate(wrt(means))]
fn loss(means: &[f64], points: &[f64]) -> f64 {
    let total: f64 = points
        .par_chunks_exact(DIMENSIONS)
        .map(|point| log_density(means, point))
        .sum();
    -total / POINTS as f64
}

fn fit(points: &[f64]) -> Vec<f64> {
    let guess = |i: usize| 0.8 * CENTRES[i / DIMENSIONS];
    let mut means: Vec<f64> = (0..CENTRES.len() * DIMENSIONS).map(guess).collect();
    for _ in 0..20 {
        let gradient = loss::grad(&means, points);
        means.add_scaled(&gradient, -2.0);
    }
    means
}

fn main() {
    let coordinate = |i: usize| CENTRES[i / DIMENSIONS % CENTRES.len()] + (i as f64).sin();
    let points: Vec<f64> = (0..POINTS * DIMENSIONS).map(coordinate).collect();
    for threads in [1, rayon::current_num_threads()] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let start = Instant::now();
        let means = pool.expect("threads can start").install(|| fit(&points));
        println!("{threads} thread(s): {:.0?}", start.elapsed());
        for (mean, centre) in means.chunks(DIMENSIONS).zip(CENTRES) {
            assert!(mean.iter().all(|m| (m - centre).abs() < 0.01), "{mean:?}");
        }
    }
}
