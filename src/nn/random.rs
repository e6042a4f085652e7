//! Random tensors, from a generator that the caller seeds.

use crate::{Real, Tensor, detach, differentiate};
use core::f64::consts::TAU;
use rand::{Rng, RngExt};

/// A tensor drawn uniformly from between `-bound` and `bound`.
pub fn uniform<F: Real>(shape: &[usize], bound: f64, rng: &mut impl Rng) -> Tensor<F> {
    Tensor::from_fn(shape, |_| {
        F::real_from_f64(bound * rng.random_range(-1.0..1.0))
    })
}

/// A tensor drawn from the normal distribution with mean 0 and this standard deviation.
pub fn normal<F: Real>(shape: &[usize], deviation: f64, rng: &mut impl Rng) -> Tensor<F> {
    Tensor::from_fn(shape, |_| {
        // The Box-Muller transform.
        let (radial, angular): (f64, f64) = rng.random();
        F::real_from_f64(deviation * (-2.0 * (1.0 - radial).ln()).sqrt() * (TAU * angular).cos())
    })
}

/// Zeroes each element with the given probability, and scales the rest to keep the mean.
/// For evaluation, pass a probability of 0, which draws nothing.
///
/// # Panics
/// Unless the probability lies between 0 and 1.
#[differentiate(second_order, wrt(x))]
#[track_caller]
pub fn dropout<F: Real>(x: &Tensor<F>, probability: f64, rng: &mut impl Rng) -> Tensor<F> {
    x * dropout_factors(detach(x), probability, rng)
}

#[track_caller]
fn dropout_factors<F: Real>(x: &Tensor<F>, probability: f64, rng: &mut impl Rng) -> Tensor<F> {
    assert!(
        (0.0..=1.0).contains(&probability),
        "`dropout` got the probability {probability}"
    );
    if probability == 0.0 {
        return Tensor::ones(&[]);
    }
    let kept = F::real_from_f64((1.0 - probability).recip());
    Tensor::from_fn(x.shape(), |_| {
        if rng.random_bool(probability) {
            F::zero()
        } else {
            kept
        }
    })
}
