//! A sampler's log density, with a module of distributions, a trait, and `libm::lgamma`.

mod dist;
mod linalg;
mod model;

use crate::{noise, report, verify};
use model::{Posterior, Row, log_density};
use std::hint::black_box;

pub fn run() {
    let draws = noise(3000, 1);
    let row = |(i, d): (usize, &[f64])| Row {
        group: i / 20,
        x: [1.0, 3.0 * d[0], 3.0 * d[1]],
        y: 4.0 * d[2],
    };
    let model = Posterior {
        groups: 50,
        rows: draws.chunks(3).enumerate().map(row).collect(),
    };
    let q = noise(model.dim(), 2);
    verify(&q, &log_density::grad(&model, &q), |q| {
        log_density(&model, q)
    });
    report(
        "hierarchical model",
        || log_density(&model, black_box(&q)),
        || log_density::value_and_grad(&model, black_box(&q)),
    );
}
