//! A linear solve, differentiated by its implicit rule instead of through its iterations: the
//! gradient costs one more solve, and stores nothing but the solution.
//!
//! `cargo run --example linear_solve_rule`

use differentiate::prelude::*;

/// The matrix with `diagonal` on its diagonal and -1 on either side of it.
#[derive(Clone, Differentiable)]
struct Chain {
    diagonal: Vec<f64>,
}

/// Gauss-Seidel iteration, in plain code.
fn solve(matrix: &Chain, right: &[f64]) -> Vec<f64> {
    let mut x = vec![0.0; right.len()];
    for _ in 0..200 {
        for i in 0..x.len() {
            let before = if i > 0 { x[i - 1] } else { 0.0 };
            let after = x.get(i + 1).copied().unwrap_or(0.0);
            x[i] = (right[i] + before + after) / matrix.diagonal[i];
        }
    }
    x
}

type SolveGradient = (Gradient<Chain>, Vec<f64>);

/// From `A x = b`: the gradient by `b` is `A⁻ᵀ dx`, and by `A` it is minus that times `xᵀ`.
#[derivative(of = solve, vjp, jvp = solve_jvp)]
fn solve_vjp(matrix: &Chain, right: &[f64]) -> (Vec<f64>, impl Fn(Vec<f64>) -> SolveGradient) {
    let (matrix, x) = (matrix.clone(), solve(matrix, right));
    (x.clone(), move |dx| {
        let d_right = solve(&matrix, &dx);
        let diagonal = d_right.iter().zip(&x).map(|(d, x)| -d * x).collect();
        (Gradient::<Chain> { diagonal }, d_right)
    })
}

/// `A dx = db - dA x`.
fn solve_jvp(
    matrix: &Chain,
    right: &[f64],
    d_matrix: &Gradient<Chain>,
    d_right: &[f64],
) -> (Vec<f64>, Vec<f64>) {
    let x = solve(matrix, right);
    let change: Vec<f64> = (0..x.len())
        .map(|i| d_right[i] - d_matrix.diagonal[i] * x[i])
        .collect();
    (x, solve(matrix, &change))
}

/// The temperature at the far end of a rod that is heated at one end and leaks along its length.
#[differentiate]
fn far_temperature(leaks: &[f64]) -> f64 {
    let diagonal = leaks.iter().map(|leak| 2.0 + leak).collect();
    let mut heating = vec![0.0; leaks.len()];
    heating[0] = 100.0;
    solve(&Chain { diagonal }, &heating)[leaks.len() - 1]
}

fn main() {
    let leaks = [0.1, 0.4, 0.2, 0.3];
    let (temperature, gradient) = far_temperature::value_and_grad(&leaks);
    println!("temperature {temperature:.3}, sensitivity to each leak {gradient:.3?}");

    let (_, along_all) = far_temperature::jvp(&leaks, &[1.0; 4]);
    let shifted = |step: f64| far_temperature(&leaks.map(|leak| leak + step));
    let by_differences = (shifted(1e-6) - shifted(-1e-6)) / 2e-6;
    println!("all leaks at once: {along_all:.4}, by differences {by_differences:.4}");
    assert!((along_all - by_differences).abs() < 1e-5);
    assert!((gradient.iter().sum::<f64>() - by_differences).abs() < 1e-5);
}
