//! Plain loops over data in a `static`, or with methods of integers.

use std::hint::black_box;
use std::sync::LazyLock;

use differentiate::prelude::*;

const WIDTH: usize = 20;

static FEATURES: LazyLock<Vec<f64>> = LazyLock::new(|| crate::noise(2000 * WIDTH, 9));
static LABELS: LazyLock<Vec<f64>> = LazyLock::new(|| {
    crate::noise(2000, 10)
        .iter()
        .map(|own| own.signum())
        .collect()
});
static HOPS: [(i32, i32, f64); 3] = [(0, 1, 1.0), (1, 0, 1.0), (-1, 1, 0.3)];

#[differentiate]
fn logistic(weights: &[f64]) -> f64 {
    let mut loss = 0.0;
    for (row, label) in FEATURES.chunks(WIDTH).zip(LABELS.iter()) {
        let score: f64 = row.iter().zip(weights).map(|(x, w)| x * w).sum();
        loss += (-label * score).exp().ln_1p();
    }
    loss
}

#[differentiate]
fn interpolation(knots: &[f64]) -> f64 {
    let mut loss = 0.0;
    for point in FEATURES.chunks(2) {
        let position = (point[0] + 0.5) * (knots.len() - 1) as f64;
        let cell = (position as usize).min(knots.len().saturating_sub(2));
        let share = position - cell as f64;
        loss += (knots[cell] * (1.0 - share) + knots[cell + 1] * share - point[1]).powi(2);
    }
    loss
}

#[differentiate]
fn spin_lattice(angles: &[f64]) -> f64 {
    let (side, mut energy) = (angles.len().isqrt() as i32, 0.0);
    for row in 0..side {
        for column in 0..side {
            for (down, right, coupling) in HOPS {
                let other =
                    (row + down).rem_euclid(side) * side + (column + right).rem_euclid(side);
                let own = angles[(row * side + column) as usize];
                energy -= coupling * (own - angles[other as usize]).cos();
            }
        }
    }
    energy
}

#[differentiate]
fn banded_form(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() {
        for j in i.saturating_sub(16)..x.len().min(i + 17) {
            total += x[i] * x[j] / (1 + i.abs_diff(j).pow(2)) as f64;
        }
    }
    total
}

pub fn run() {
    macro_rules! row {
        ($name:literal, $function:ident, $length:expr) => {
            let x = crate::noise($length, 11);
            crate::verify(&x, &$function::grad(&x), $function);
            crate::report(
                $name,
                || $function(black_box(&x)),
                || $function::grad(black_box(&x)),
            );
        };
    }
    row!("logistic regression", logistic, WIDTH);
    row!("interpolation", interpolation, 64);
    row!("spin lattice", spin_lattice, 64 * 64);
    row!("banded form", banded_form, 1000);
}
