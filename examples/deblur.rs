//! Restores a blurred image by gradient descent, with a total-variation penalty that keeps its edges.
//!
//! `cargo run --example deblur --features ndarray`

use differentiate::prelude::*;
use ndarray::{Array2, ArrayView2, s};

/// Blurs the columns, then the rows.
#[differentiate(wrt(image))]
fn blur(image: ArrayView2<f64>, kernel: &Array2<f64>) -> Array2<f64> {
    kernel.dot(&image).dot(&kernel.t())
}

#[differentiate(wrt(image))]
fn misfit(image: &Array2<f64>, kernel: &Array2<f64>, seen: &Array2<f64>) -> f64 {
    let residual = blur(image.view(), kernel) - seen;
    let corner = image.slice(s![..-1, ..-1]);
    let down = &image.slice(s![1.., ..-1]) - &corner;
    let across = &image.slice(s![..-1, 1..]) - &corner;
    let variation = (down.pow2() + across.pow2()).mapv(|steep| (steep + 1e-3).sqrt());
    residual.pow2().sum() + 0.002 * variation.sum()
}

fn main() {
    const SIZE: usize = 12;
    let inside = |i| (3..9).contains(&i);
    let truth = Array2::from_shape_fn((SIZE, SIZE), |(i, j)| f64::from(inside(i) && inside(j)));
    let weight = |(i, j): (usize, usize)| [0.5, 0.25, 0.0][i.abs_diff(j).min(2)];
    let kernel = Array2::from_shape_fn((SIZE, SIZE), weight);
    let seen = blur(truth.view(), &kernel);

    let mut image = seen.clone();
    for _ in 0..300 {
        let gradient = misfit::grad(&image, &kernel, &seen);
        image.scaled_add(-0.8, &gradient);
    }

    let error = |image: &Array2<f64>| (image - &truth).abs().sum() / truth.len() as f64;
    let (before, after) = (error(&seen), error(&image));
    println!("mean error: {before:.4} blurred, {after:.4} restored");
    assert!(after < before / 5.0);
}
