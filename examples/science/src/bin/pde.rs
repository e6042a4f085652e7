//! Liouville's equation `Δu + eᵘ = 0` on the unit square, with 10,000 unknowns: Newton's method with a
//! sparse Jacobian, and then the derivative of the solution by a parameter of its boundary values.

use differentiate::prelude::*;
use differentiate::{Sparsity, implicit};
use faer::prelude::*;
use faer::sparse::{SparseRowMatRef, SymbolicSparseRowMatRef};

const N: usize = 100;
const H: f64 = 1.0 / (N + 1) as f64;

/// A solution in closed form, at a point of the grid. The boundary is at 0 and `N + 1`.
#[differentiate]
fn exact(a: f64, i: usize, j: usize) -> f64 {
    let squared_radius = (i * i + j * j) as f64 * H * H;
    (8.0 * a).ln() - 2.0 * (a * squared_radius).ln_1p()
}

#[differentiate]
fn residuals(u: &[f64], a: f64) -> Vec<f64> {
    let at = |i: usize, j: usize| {
        if i % (N + 1) == 0 || j % (N + 1) == 0 {
            exact(a, i, j)
        } else {
            u[(i - 1) * N + j - 1]
        }
    };
    let mut residuals = Vec::new();
    for i in 1..=N {
        for j in 1..=N {
            let (own, around) = (
                at(i, j),
                at(i - 1, j) + at(i + 1, j) + at(i, j - 1) + at(i, j + 1),
            );
            residuals.push(around - 4.0 * own + H * H * own.exp());
        }
    }
    residuals
}

/// The same, with columns for `u` only.
#[differentiate(wrt(u))]
fn system(u: &[f64], a: f64) -> Vec<f64> {
    residuals(u, a)
}

fn newton(a: f64) -> Vec<f64> {
    let (mut u, mut sparsity) = (vec![0.0; N * N], Sparsity::new());
    for step in 0..10 {
        let residuals = Col::from_iter(system(&u, a));
        println!("step {step}: residual {:.1e}", residuals.norm_max());
        if residuals.norm_max() < 1e-13 {
            println!("{sparsity:?}");
            return u;
        }
        let jacobian = system::sparse_jacobian(&u, a, &mut sparsity);
        let pattern = SymbolicSparseRowMatRef::new_checked(
            N * N,
            N * N,
            jacobian.row_offsets(),
            None,
            jacobian.column_indices(),
        );
        let factors = SparseRowMatRef::new(pattern, jacobian.values())
            .sp_lu()
            .expect("the Jacobian is regular");
        let change = factors.solve(&residuals);
        u.iter_mut()
            .zip(change.iter())
            .for_each(|(u, change)| *u -= change);
    }
    panic!("Newton's method did not converge")
}

#[differentiate]
fn centre(a: f64) -> f64 {
    let u = implicit::solution(newton(detach(a)), |u: &[f64]| residuals(u, a));
    u[(N / 2 - 1) * (N + 1)]
}

fn main() {
    let a = 0.5;
    let (value, slope) = centre::value_and_grad(a);
    let squared_radius = 2.0 * ((N / 2) as f64 * H).powi(2);
    let (true_value, true_slope) = (
        exact(a, N / 2, N / 2),
        1.0 / a - 2.0 * squared_radius / (1.0 + a * squared_radius),
    );
    println!("u at the centre: {value:.6}, in closed form {true_value:.6}");
    println!("du/da there:     {slope:.6}, in closed form {true_slope:.6}");
    // The error of the five-point stencil is of this order.
    assert!((value - true_value).abs() < H * H && (slope - true_slope).abs() < H * H);
}
