use crate::support::{assert_close, axis, numeric_gradient};
use differentiate::prelude::*;

#[differentiate(second_order, wrt(u))]
fn map(u: &[f64], p: f64) -> [f64; 3] {
    [
        u[0].powi(3) * p + u[1],
        (u[0] * u[1]).sin(),
        p * p * u[1].exp(),
    ]
}

#[differentiate]
fn weighted(x: &[f64]) -> f64 {
    let jacobian = map::jacobian(&x[..2], x[2]);
    let (rows, columns) = jacobian.shape();
    let mut sum = jacobian.as_slice()[1];
    for row in 0..rows {
        for column in 0..columns {
            sum += (jacobian[(row, column)] + (3 * row + column) as f64).sin();
        }
    }
    sum * jacobian.into_vec()[2]
}

#[test]
fn a_jacobian_is_differentiated_by_all_its_arguments() {
    let x = [0.7, -0.4, 1.3];
    let (want, (value, gradient)) = (numeric_gradient(weighted, &x), weighted::value_and_grad(&x));
    assert_close(&[value], &[weighted(&x)]);
    assert_close(&gradient, &want);
    assert_close(&[0, 1, 2].map(|i| weighted::jvp(&x, &axis(3, i)).1), &want);
}

#[differentiate(second_order, wrt(u))]
fn cubic(u: &[f64], p: f64) -> Vec<f64> {
    let mut residuals = vec![0.0; u.len()];
    for i in 0..u.len() {
        residuals[i] = u[i].powi(3) + (u[i] * p).sin().exp() - p;
    }
    residuals
}

#[differentiate]
fn newton_step(x: &[f64]) -> f64 {
    let (u, p) = (&x[1..], x[0]);
    u[1] - cubic(u, p)[1] / cubic::jacobian(u, p)[(1, 1)] + cubic(u, 2.0)[0]
}

#[test]
fn the_function_takes_the_arguments_that_its_jacobian_takes() {
    let x = [0.7, -0.4, 1.3];
    let want = numeric_gradient(newton_step, &x);
    assert_close(&newton_step::grad(&x), &want);
    assert_close(
        &[0, 1, 2].map(|i| newton_step::jvp(&x, &axis(3, i)).1),
        &want,
    );
}
