//! Every operation against PyTorch, in all modes. The cases have namesakes in `fixtures/tensors/make.py`.

use crate::{assert_close, sizes, wave};
use differentiate::{nn, prelude::*};
use serde_json::Value;

#[differentiate(second_order)]
fn compound(a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    let mut result = Tensor::zeros(a.shape());
    result += a;
    result += b;
    result *= a;
    result -= b.sum();
    result /= b + 2.0;
    result
}

#[differentiate(second_order)]
fn arithmetic(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    match name {
        "broadcast" => a * b + a / (b + 2.0) - b,
        "outer" => -(a - b) * -b,
        "remainder" => (a * 5.0) % (b + 2.0),
        "floats" => (2.0 - a) * b.sum() + b.mean() / (a + 3.0),
        "compound" => compound(a, b),
        "no_axes" => a * b + a.item(),
        "empty" => (a * b).exp().sum_over(&[0]) + a.transpose(0, 1).matmul(a).sum() + b,
        _ => functions(name, a, b),
    }
}

#[differentiate(second_order)]
fn functions(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    match name {
        "exponentials" => a.exp() * b.tanh() + a.sigmoid() * b.softplus(),
        "kinks" => a.relu() * b.abs() + a.max(b) * a.min(0.25) + a.clamp(b - 0.5, b + 0.5),
        "powers" => (a + 2.0).powf(b) + a.powi(3) * (b + 2.0).sqrt().ln(),
        "angles" => a.atan2(b) + a.hypot(b).cos(),
        "closure" => {
            let gain: f64 = b.sum();
            a.mapv(|x: f64| (x * gain).sin())
        }
        "masks" => a
            .masked_fill(&a.less(b), b * b)
            .masked_select(&a.greater(-0.5)),
        _ => products(name, a, b),
    }
}

#[differentiate(second_order)]
fn products(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    match name {
        "matrices" | "batch_matrix" | "matrix_batch" | "batches" | "vector_matrix"
        | "vector_batch" | "batch_vector" | "vectors" => a.matmul(b),
        "transposed" => a.transpose(0, 1).matmul(&b.transpose(-1, -2)),
        "convolution" => a.conv2d(b, 1, 0),
        "strided_convolution" => a.conv2d(b, 2, 2),
        "pooling" => a.max_pool2d(2, 2) * a.avg_pool2d(3, 1).slice(2, 1..3) * b.mean(),
        _ => arrangements(name, a, b),
    }
}

#[differentiate(second_order)]
fn arrangements(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    match name {
        "permute" => a.permute(&[2, 0, 1]).reshape(&[8, 3]) * b.squeeze(1).broadcast_to(&[8, 3]),
        "slices" => a.slice(-1, 1..3) * b.select(2, 3).unsqueeze(-1) * a.at(&[1, 2, 0]),
        "concat" => Tensor::concat(&[a.select(0, 1), b.clone(), b * b], 1),
        "stack" => Tensor::stack(&[a.clone(), a * b], -1),
        "index_select" => a.index_select(1, &[2, 0, 2]) * b,
        "gather" => (a * b).gather(1, &[2, 2], &[2, 2, 0, 1]),
        "crossing" => {
            let values = (a * b).values();
            Tensor::new(&[2], &[values[0] * values[1], values[4]])
        }
        _ => reductions(name, a, b),
    }
}

#[differentiate(second_order)]
fn reductions(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    match name {
        "sums" => a.sum_over(&[0, 2]) * b.mean_over(&[-1]) * a.norm(),
        "extremes" => a.max_over(&[1]) * b.min_over(&[0, 1]),
        "ties" => (a - detach(a.clone()) + b.floor()).max_over(&[1]),
        "variance" => a.var_over(&[0, 1], 1) * b.var_over(&[1], 0),
        "softmax" => (a + 1000.0).softmax(1) * (b - 1000.0).log_softmax(-1),
        "logsumexp" => (a * b + 1000.0).logsumexp(0) - 1000.0,
        "losses" => {
            b * (nn::mse(a, b)
                + nn::cross_entropy(a, &[2, 0])
                    * nn::binary_cross_entropy_with_logits(a, &b.sigmoid()))
        }
        _ => panic!("no case is called {name}"),
    }
}

#[differentiate(second_order)]
fn sum_of_sines(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> f64 {
    arithmetic(name, a, b).sin().sum()
}

#[test]
fn operations_match_pytorch() {
    let cases: Value =
        serde_json::from_str(include_str!("../fixtures/tensors/operations.json")).unwrap();
    for (name, case) in cases.as_object().unwrap() {
        let (a_shape, b_shape) = (sizes(&case["a"]), sizes(&case["b"]));
        let (a, b) = (wave(&a_shape, 1.0), wave(&b_shape, 2.0));
        let (da, db) = (wave(&a_shape, 3.0), wave(&b_shape, 4.0));
        let check = |what: &str, found: &[f64]| {
            assert_close(&format!("{what} of {name}"), found, &case[what])
        };
        let joined = |(a, b): (Tensor<f64>, Tensor<f64>)| [a.values(), b.values()].concat();

        let result = arithmetic(name, &a, &b);
        assert_eq!(result.shape(), sizes(&case["shape"]), "shape of {name}");
        check("value", &result.values());
        check("gradient", &joined(sum_of_sines::grad(name, &a, &b)));
        check("jvp", &[sum_of_sines::jvp(name, &a, &b, &da, &db).1]);
        check("hvp", &joined(sum_of_sines::hvp(name, &a, &b, &da, &db)));

        // With more outputs than inputs, this is forward mode in several directions at once.
        let jacobian = Tensor::from(arithmetic::jacobian(name, &a, &b));
        check(
            "gradient",
            &result
                .cos()
                .reshape(&[result.numel()])
                .matmul(&jacobian)
                .values(),
        );
    }
}
