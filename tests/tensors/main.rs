//! `Tensor` and `nn`. The references are PyTorch's, written by `fixtures/tensors/make.py`.
#![cfg(feature = "tensor")]

mod behaviour;
mod layers;
mod operations;

use differentiate::Tensor;
use serde_json::Value;

/// Irregular numbers between -1 and 1.
fn wave(shape: &[usize], phase: f64) -> Tensor<f64> {
    let mut step = -1.0;
    Tensor::from_fn(shape, |_| {
        step += 1.0;
        f64::sin(phase + 1.7 * step + 0.3 * step * step)
    })
}

fn sizes(list: &Value) -> Vec<usize> {
    serde_json::from_value(list.clone()).unwrap()
}

#[track_caller]
fn assert_close(what: &str, found: &[f64], expected: &Value) {
    let expected: Vec<f64> = serde_json::from_value(expected.clone()).unwrap();
    let is_close =
        |(found, expected): (&f64, &f64)| (found - expected).abs() <= 1e-9 * (1.0 + expected.abs());
    assert!(
        found.len() == expected.len() && found.iter().zip(&expected).all(is_close),
        "{what} is {found:?}, not {expected:?}"
    );
}
