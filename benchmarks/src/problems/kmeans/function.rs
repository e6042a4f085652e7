//! kmeans: a Newton step on the clustering cost, from its gradient and a product with its Hessian.

use differentiate::prelude::*;

#[differentiate(second_order, wrt(centroids))]
pub fn cost(centroids: &[f64], points: &[f64], d: usize) -> f64 {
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
pub fn newton_step(centroids: &[f64], points: &[f64], d: usize) -> Vec<f64> {
    let ones = vec![1.0; centroids.len()];
    let (_, gradient, diagonal) = cost::value_grad_and_hvp(centroids, points, d, &ones);
    gradient.iter().zip(diagonal).map(|(g, h)| g / h).collect()
}
