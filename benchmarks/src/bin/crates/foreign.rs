//! A loop over another crate's operators, which stays on the general path.

use std::hint::black_box;

use benchmarks::vector::Vector;
use differentiate::prelude::*;

#[differentiate]
fn energy(x: &[f64]) -> f64 {
    let points: Vec<Vector> = x.chunks(3).map(|c| Vector(c[0], c[1], c[2])).collect();
    let mut total = 0.0;
    for i in 0..points.len() {
        for j in 0..i {
            let apart = points[i] - points[j];
            let middle = apart * 0.5 + points[j];
            total += 1.0 / (apart.dot(apart) + 0.1).sqrt() + middle.dot(apart);
        }
    }
    total
}

pub fn run() {
    let x = crate::noise(300, 8);
    crate::verify(&x, &energy::grad(&x), energy);
    crate::report(
        "another crate's operators",
        || energy(black_box(&x)),
        || energy::grad(black_box(&x)),
    );
}
