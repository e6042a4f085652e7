//! What `sparse_jacobian` costs on a five-point stencil, and on bundle adjustment beside assembly by hand.

use benchmarks::memory::{CountingAllocator, peak_bytes};
use benchmarks::problems::ba::function::{Scene, SparseRows, residuals};
use benchmarks::timing::{best_seconds, seconds};
use differentiate::prelude::*;
use differentiate::{SparseMatrix, Sparsity};
use std::hint::black_box;

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

#[differentiate]
fn laplacian(u: &[f64], n: usize, i: usize, j: usize) -> f64 {
    let k = i * n + j;
    let north = if i > 0 { u[k - n] } else { 0.0 };
    let south = if i + 1 < n { u[k + n] } else { 0.0 };
    let west = if j > 0 { u[k - 1] } else { 0.0 };
    let east = if j + 1 < n { u[k + 1] } else { 0.0 };
    north + south + west + east - 4.0 * u[k]
}

#[differentiate]
fn bratu(u: &[f64], n: usize) -> Vec<f64> {
    let mut residuals = vec![0.0; n * n];
    for i in 0..n {
        for j in 0..n {
            residuals[i * n + j] = laplacian(u, n, i, j) + 0.1 * u[i * n + j].exp();
        }
    }
    residuals
}

/// So cheap that the Jacobian's time goes to moving its entries.
#[differentiate]
fn cubic(u: &[f64], n: usize) -> Vec<f64> {
    let mut residuals = vec![0.0; n * n];
    for i in 0..n {
        for j in 0..n {
            residuals[i * n + j] = laplacian(u, n, i, j) + 0.1 * u[i * n + j].powi(3);
        }
    }
    residuals
}

#[cfg(not(debug_assertions))]
const _: () = assert!(bratu::FAST_PATH.is_ok() && cubic::FAST_PATH.is_ok());

/// The assembly by hand also stores two zeros for each observation.
fn assert_agree(found: &SparseMatrix, by_hand: &SparseRows) {
    let stored = by_hand.columns.iter().zip(&by_hand.values);
    let stored: Vec<_> = stored.filter(|(_, value)| **value != 0.0).collect();
    assert_eq!(found.values().len(), stored.len());
    for ((_, column, value), (&own_column, own)) in found.triplets().zip(stored) {
        assert!(column == own_column as usize && (value - own).abs() <= 1e-9 * (1.0 + own.abs()));
    }
}

fn row(
    name: &str,
    plain: &dyn Fn() -> Vec<f64>,
    sparse: &(dyn Fn(&mut Sparsity) -> SparseMatrix + Sync),
) {
    let sparsity = std::cell::RefCell::new(Sparsity::new());
    let call = || drop(black_box(sparse(&mut sparsity.borrow_mut())));
    let first = seconds(call);
    let [plain, warm] = best_seconds([&|| drop(black_box(plain())), &call]);
    let megabytes = peak_bytes(|| drop(sparse(&mut Sparsity::new()))) as f64 / 1e6;
    let (ratio, [first, plain, warm]) = (warm / plain, [first, plain, warm].map(|time| 1e3 * time));
    println!("{name:16}{plain:10.3}{first:12.1}{warm:10.3}{ratio:9.1}{megabytes:9.1}");
}

fn main() {
    println!(
        "{:16}{:>10}{:>12}{:>10}{:>9}{:>9}",
        "ms", "plain", "first call", "warm", "÷ plain", "peak MB"
    );
    for n in [100, 316, 1000] {
        let u: Vec<f64> = (0..n * n).map(|k| (k as f64).sin()).collect();
        row(
            &format!("bratu {}", n * n),
            &|| bratu(&u, black_box(n)),
            &|sparsity| bratu::sparse_jacobian(&u, n, sparsity),
        );
        if n == 100 {
            row(
                &format!("cubic {}", n * n),
                &|| cubic(&u, black_box(n)),
                &|sparsity| cubic::sparse_jacobian(&u, n, sparsity),
            );
        }
    }

    let scene = Scene::random(49, 7776, 31843);
    let Scene {
        cameras,
        points,
        weights,
        features,
    } = &scene;
    let automatic = |sparsity: &mut Sparsity| {
        residuals::sparse_jacobian(cameras, points, weights, features, sparsity)
    };
    assert_agree(&automatic(&mut Sparsity::new()), &scene.jacobian());
    row("ba p31843", &|| scene.residuals(), &automatic);
    let [plain, by_hand] = best_seconds([&|| drop(black_box(scene.residuals())), &|| {
        drop(black_box(scene.jacobian()))
    }]);
    println!(
        "{:16}{:10.3}{:22.3}{:9.1}",
        "  by hand",
        1e3 * plain,
        1e3 * by_hand,
        by_hand / plain
    );
}
