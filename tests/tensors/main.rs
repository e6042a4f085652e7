//! `Tensor` and `nn`. The references are PyTorch's, written by `fixtures/tensors/make.py`.
#![cfg(feature = "tensor")]

mod accuracy;
mod batch_norm;
mod behaviour;
mod conversions;
mod elements;
#[path = "../support/files.rs"]
mod files;
mod functions;
mod layers;
mod mistakes;
mod operations;
mod pooling;
mod products;
mod threads;
mod windows;

use differentiate::{Real, Tensor};
use ndarray::{ArrayD, Slice};
use serde_json::Value;

/// Irregular numbers between -1 and 1.
fn wave(shape: &[usize], phase: f64) -> Tensor<f64> {
    let mut step = -1.0;
    Tensor::from_fn(shape, |_| {
        step += 1.0;
        f64::sin(phase + 1.7 * step + 0.3 * step * step)
    })
}

/// The same tensor in memory that is row-major, column-major, and backwards with gaps.
fn layouts<F: Real>(x: &Tensor<F>) -> [Tensor<F>; 3] {
    let column_major = x.as_array().t().as_standard_layout().into_owned();
    let doubled: Vec<_> = x.shape().iter().map(|size| 2 * size).collect();
    let mut sparse = ArrayD::from_elem(doubled, F::nan());
    sparse.slice_each_axis_inplace(|_| Slice::new(0, None, -2));
    sparse.assign(&x.as_array());
    [
        x.clone(),
        column_major.reversed_axes().into(),
        sparse.into(),
    ]
}

fn sizes(list: &Value) -> Vec<usize> {
    serde_json::from_value(list.clone()).unwrap()
}

#[track_caller]
fn assert_close(what: &str, found: &[f64], expected: &Value) {
    assert_within(1e-9, what, found, expected);
}

#[track_caller]
fn assert_within(tolerance: f64, what: &str, found: &[f64], expected: &Value) {
    let expected: Vec<f64> = serde_json::from_value(expected.clone()).unwrap();
    let is_close = |(found, expected): (&f64, &f64)| {
        (found - expected).abs() <= tolerance * (1.0 + expected.abs())
    };
    assert!(
        found.len() == expected.len() && found.iter().zip(&expected).all(is_close),
        "{what} is {found:?}, not {expected:?}"
    );
}

/// Runs `$function(name, a, b)` on each case of the fixture, in every mode and every layout.
macro_rules! assert_matches_pytorch {
    ($function:ident, $sum_of_sines:ident, $fixture:literal) => {
        use crate::{assert_close, layouts, sizes, wave};

        let cases: Vec<serde_json::Value> = serde_json::from_str(include_str!($fixture)).unwrap();
        assert!(!cases.is_empty());
        for (case, layout) in cases
            .iter()
            .flat_map(|case| [0, 1, 2].map(|layout| (case, layout)))
        {
            let name = case["name"].as_str().unwrap();
            let [a, b, da, db] = &[("a", 1.0), ("b", 2.0), ("a", 3.0), ("b", 4.0)]
                .map(|(input, phase)| layouts(&wave(&sizes(&case[input]), phase))[layout].clone());
            let label = format!(
                "{name} of {:?} and {:?} in layout {layout}",
                a.shape(),
                b.shape()
            );
            let check = |what: &str, found: &[f64]| {
                assert_close(&format!("{what}: {label}"), found, &case[what])
            };
            let joined = |(by_a, by_b): (Tensor<f64>, Tensor<f64>)| {
                assert_eq!(
                    (by_a.shape(), by_b.shape()),
                    (a.shape(), b.shape()),
                    "{label}"
                );
                [by_a.to_vec(), by_b.to_vec()].concat()
            };

            let result = $function(name, a, b);
            assert_eq!(result.shape(), sizes(&case["shape"]), "{label}");
            check("value", &result.to_vec());
            check("gradient", &joined($sum_of_sines::grad(name, a, b)));
            check("jvp", &[$sum_of_sines::jvp(name, a, b, da, db).1]);
            check("hvp", &joined($sum_of_sines::hvp(name, a, b, da, db)));

            // With more outputs than inputs, this is forward mode in several directions at once.
            let jacobian = Tensor::from($function::jacobian(name, a, b));
            check(
                "gradient",
                &result
                    .cos()
                    .reshape(&[result.numel()])
                    .matmul(&jacobian)
                    .to_vec(),
            );
        }
    };
}
use assert_matches_pytorch;
