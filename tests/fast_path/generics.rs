//! Generic entry points, which are compiled for each choice of types.
#![forbid(unsafe_code)]

use crate::numbers;
use crate::support::{
    assert_close, assert_within, numeric_gradient, numeric_jacobian, numeric_jvp, uneven,
};
use differentiate::prelude::*;
use num_traits::Float;

#[derive(Clone, Differentiable)]
struct Spring<T> {
    stiffness: T,
    rest: Vec<T>,
}

#[differentiate(second_order)]
fn energy<T: Float>(x: &[T], spring: &Spring<T>) -> T {
    let mut total = T::zero();
    for i in 0..x.len() {
        for j in 0..i {
            total = total + (x[i] - x[j] - spring.rest[j % 2]).cos();
        }
    }
    total * spring.stiffness
}

#[test]
fn both_floats() {
    let (x, v) = (numbers(), uneven(37));
    let spring = Spring {
        stiffness: 0.5,
        rest: vec![0.1, 0.2],
    };
    let (gradient, by_spring) = energy::grad(&x, &spring);
    assert_close(&gradient, &numeric_gradient(|x| energy(x, &spring), &x));
    assert_close(&[by_spring.stiffness], &[2.0 * energy(&x, &spring)]);
    assert_eq!(energy::vjp(&x, &spring).1(1.0).0, gradient);
    let still = differentiate::zero_gradient(&spring);
    assert_close(
        &[energy::jvp(&x, &spring, &v, &still).1],
        &numeric_jvp(|x| vec![energy(x, &spring)], &x, &v),
    );
    let product = numeric_jvp(|x| energy::grad(x, &spring).0, &x, &v);
    assert_within(&energy::hvp(&x, &spring, &v, &still).0, &product, 1e-5);

    let narrow = Vec::from_iter(x.iter().map(|&x| x as f32));
    let spring = Spring {
        stiffness: 0.5f32,
        rest: vec![0.1, 0.2],
    };
    let single = energy::grad(&narrow, &spring).0.into_iter().map(f64::from);
    assert_within(&Vec::from_iter(single), &gradient, 1e-4);
    assert_fast!(energy);
    #[cfg(not(debug_assertions))]
    assert!(energy::__fast_work(&&narrow[..], &&spring, &1.0).is_some());
}

/// `f32` does not meet this bound, so `Double<f32>` is no type.
#[derive(Differentiable)]
struct Double<T: From<f64>>(T);

#[differentiate]
fn only_double<'a, T>(x: &'a [T], scale: &'a Double<T>) -> Vec<T>
where
    T: Float + From<f64>,
{
    x.iter().map(|&x| x * scale.0).collect()
}

#[test]
fn an_instance_that_does_not_meet_the_bounds() {
    assert_eq!(
        only_double::jacobian(&[3.0], &Double(2.0)).into_vec(),
        [2.0, 3.0]
    );
    assert_fast!(only_double);
}

#[differentiate]
trait Model {
    fn predict(&self, b: &[f64], t: f64) -> f64;
}

#[derive(Differentiable)]
struct Decay;

#[derive(Differentiable)]
struct Growth;

#[derive(Differentiable)]
struct Wave {
    phase: f64,
    terms: usize,
}

#[differentiate]
impl Model for Decay {
    fn predict(&self, b: &[f64], t: f64) -> f64 {
        b[0] * (-b[1] * t).exp()
    }
}

#[differentiate]
impl Model for Growth {
    fn predict(&self, b: &[f64], t: f64) -> f64 {
        b[0] * (b[1] * t).exp()
    }
}

#[differentiate]
impl Model for Wave {
    fn predict(&self, b: &[f64], t: f64) -> f64 {
        b[..self.terms]
            .iter()
            .map(|b| (b * t + self.phase).sin())
            .sum()
    }
}

#[differentiate(wrt(b))]
fn residuals<M: Model + Differentiable>(model: &M, b: &[f64], times: &[f64]) -> Vec<f64> {
    times.iter().map(|&t| model.predict(b, t) - t).collect()
}

#[differentiate(wrt(model))]
fn loss(model: &impl Model, b: &[f64], times: &[f64]) -> f64 {
    times.iter().map(|&t| model.predict(b, t).powi(2)).sum()
}

#[test]
fn each_type_of_a_trait() {
    fn judge<M: Model + Differentiable>(model: &M) {
        let (b, times) = ([0.7, 1.3, 0.4], numbers());
        let want = numeric_jacobian(|b| residuals(model, b, &times), &b);
        assert_close(residuals::jacobian(model, &b, &times).as_slice(), &want);
        #[cfg(not(debug_assertions))]
        assert!(residuals::__fast_work(&model, &&b[..], &&times[..], &1.0).is_some());
    }
    judge(&Decay);
    judge(&Growth);
    judge(&Wave {
        phase: 0.3,
        terms: 3,
    });
    assert_fast!(residuals);
}

#[test]
fn a_differentiated_impl_trait() {
    let (b, times, wave) = ([0.7, 1.3], numbers(), |phase| Wave { phase, terms: 2 });
    let want = numeric_gradient(|x| loss(&wave(x[0]), &b, &times), &[0.3]);
    assert_close(&[loss::grad(&wave(0.3), &b, &times).phase], &want);
    assert_fast!(loss);
}

#[differentiate]
fn total<I: Iterator<Item = f64>>(items: I) -> f64 {
    items.sum()
}

#[test]
fn other_parameters_take_the_general_path() {
    assert_eq!(total::grad(vec![1.0, 2.0].into_iter()), [1.0, 1.0]);
    assert!(total::FAST_PATH.is_err());
}

#[cfg(feature = "inspect")]
#[test]
fn the_fast_code_can_be_read() {
    let has_both =
        ["`f32`, gradient", "`f64`, product"].map(|title| energy::FAST_SOURCE.contains(title));
    assert_eq!(has_both, [energy::FAST_PATH.is_ok(); 2]);
    assert_eq!(total::FAST_SOURCE, "");
}

mod own_scalar {
    use differentiate::prelude::*;
    use std::ops::Mul;

    #[differentiate]
    pub trait Scalar: Copy + Mul<Output = Self> {
        fn exp(self) -> Self;
        fn powi(self, n: i32) -> Self;
        fn sqrt(self) -> Self;
    }

    #[differentiate]
    impl Scalar for f64 {
        fn exp(self) -> f64 {
            f64::exp(self)
        }

        fn powi(self, n: i32) -> f64 {
            self.powi(n)
        }

        fn sqrt(self) -> f64 {
            self.cbrt()
        }
    }

    #[differentiate]
    fn growth<S: Scalar>(x: S) -> S {
        x.exp() * x.powi(3)
    }

    #[differentiate]
    fn root<S: Scalar>(x: S) -> S {
        x.sqrt()
    }

    #[differentiate]
    fn forwarded(x: &[f64]) -> f64 {
        x.iter().map(|&own| growth(own)).sum()
    }

    #[differentiate]
    fn replaced(x: f64) -> f64 {
        root(x)
    }

    #[test]
    fn a_method_is_the_floats_own_only_if_it_calls_that() {
        judge!(forwarded, crate::numbers());
        crate::support::assert_close(&[replaced::grad(8.0)], &[1.0 / 12.0]);
    }
}
