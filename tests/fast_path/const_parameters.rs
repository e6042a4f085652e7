//! Const parameters, whose values are inferred as types are.

use crate::numbers;
use differentiate::prelude::*;
use std::ops::Mul;

#[derive(Clone, Copy, Differentiable)]
pub struct Matrix<const R: usize, const C: usize>([[f64; C]; R]);

type Square = Matrix<2, 2>;
const WIDTH: usize = 3;

#[differentiate]
impl<const R: usize, const C: usize> Matrix<R, C> {
    fn zeros() -> Self {
        Self([[0.0; C]; R])
    }

    fn transposed(&self) -> Matrix<C, R> {
        let mut other = Matrix::zeros();
        for i in 0..R {
            for j in 0..C {
                other.0[j][i] = self.0[i][j];
            }
        }
        other
    }

    fn summary(&self) -> f64 {
        self.0.iter().flatten().sum::<f64>() / C as f64 + R as f64 * self.0[R - 1][0]
    }
}

#[differentiate]
impl<const N: usize> Matrix<N, N> {
    fn scaling(factor: f64) -> Self {
        let mut all = Self::zeros();
        for i in 0..N {
            all.0[i][i] = factor;
        }
        all
    }
}

#[differentiate]
impl<const R: usize, const C: usize, const K: usize> Mul<Matrix<C, K>> for Matrix<R, C> {
    type Output = Matrix<R, K>;

    fn mul(self, other: Matrix<C, K>) -> Matrix<R, K> {
        let mut product = Matrix::<R, K>::zeros();
        for i in 0..R {
            for j in 0..K {
                product.0[i][j] = (0..C).map(|k| self.0[i][k] * other.0[k][j]).sum();
            }
        }
        product
    }
}

#[test]
fn they_follow_from_arguments_paths_and_uses() {
    judge!(products, numbers());
}

#[differentiate]
fn products(x: &[f64]) -> f64 {
    let mut wide: Matrix<2, WIDTH> = Matrix::zeros();
    for (k, value) in x.iter().enumerate() {
        wide.0[k % 2][k % WIDTH] += 0.1 * value;
    }
    let gram = wide * wide.transposed() * Square::scaling(x[0]);
    (wide.transposed() * gram).summary() + Matrix::<20, 20>::scaling(x[1]).summary()
}

#[differentiate]
fn power<const IS_ODD: bool, const K: i32>(x: f64) -> f64 {
    if IS_ODD {
        x.powi(2 * K + 1)
    } else {
        x.powi(2 * K)
    }
}

#[differentiate]
fn powers<const N: usize>(x: f64) -> [f64; N] {
    std::array::from_fn(|k| x.powi(k as i32) * N as f64)
}

#[differentiate]
fn instances(x: &[f64]) -> f64 {
    let five: [f64; 5] = powers(x[1]);
    power::<true, 2>(x[0])
        + power::<false, 3>(x[1])
        + x.iter().copied().map(power::<true, 1>).sum::<f64>()
        + five[4]
        + powers::<{ 1 + 1 }>(x[2])[1]
}

#[test]
fn each_call_has_its_own() {
    judge!(instances, numbers());
}

#[derive(Clone, Differentiable)]
pub struct Layer<const I: usize, const O: usize> {
    weights: [[f64; I]; O],
}

#[differentiate]
impl<const I: usize, const O: usize> Layer<I, O> {
    #[allow(
        clippy::needless_range_loop,
        reason = "the indices send the arrays to memory"
    )]
    fn apply(&self, input: &[f64; I]) -> [f64; O] {
        let mut output = [0.0; O];
        for o in 0..O {
            for i in 0..I {
                output[o] += self.weights[o][i] * input[i];
            }
        }
        output.map(f64::tanh)
    }
}

#[differentiate(wrt(layer))]
fn response(layer: &Layer<2, 24>, input: &[f64; 2]) -> f64 {
    layer.apply(input).iter().sum()
}

#[test]
fn an_argument_may_have_them() {
    assert_fast!(response);
    let weights = [[0.3, -0.2]; 24];
    let slope = 1.0 - (0.3f64 * 2.0 - 0.2 * 5.0).tanh().powi(2);
    let gradient = response::grad(&Layer { weights }, &[2.0, 5.0]);
    crate::support::assert_close(
        gradient.weights.as_flattened(),
        [[2.0 * slope, 5.0 * slope]; 24].as_flattened(),
    );
}

#[differentiate]
fn weighted<const N: usize>(values: [f64; N]) -> f64 {
    values[0] * N as f64
}

#[differentiate]
fn with_the_rest(x: &[f64]) -> f64 {
    let mut all = [0.0; 20];
    all.copy_from_slice(&x[..20]);
    let whole = weighted(all);
    let [_, rest @ ..] = all;
    whole + weighted(rest)
}

#[test]
fn the_rest_of_an_array_is_shorter() {
    assert_eq!(with_the_rest::grad(&numbers())[..3], [20.0, 19.0, 0.0]);
}
