//! Every operation against PyTorch, in all modes. The cases have namesakes in `fixtures/tensors/make.py`.

use crate::assert_matches_pytorch;
use differentiate::{nn, prelude::*};

#[differentiate(second_order)]
fn compound(a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    let mut result = Tensor::zeros(a.shape());
    result += a;
    result += b;
    result *= a;
    result -= b.sum();
    result /= b + 2.0;
    result %= b + 1.5;
    result
}

#[differentiate(second_order)]
fn arithmetic(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    match name {
        "arithmetic" => a * b + a / (b + 2.0) - b,
        "negation" => -(a - b) * -b,
        "remainder" => (a * 5.0) % (b + 2.0),
        "floats" => (2.0 - a) * b.sum() + b.mean() / (a + 3.0),
        "compound" => compound(a, b),
        "masks" => a
            .masked_fill(&a.less(b), b * b)
            .masked_select(&a.greater(-0.5)),
        "logic" => (a * b).masked_fill(&(!a.less(b) & b.greater(0.0) | a.floor().equal(0.0)), 0.5),
        _ => products(name, a, b),
    }
}

#[differentiate(second_order)]
fn products(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    match name {
        "matmul" => a.matmul(b),
        "transposed" => a.transpose(0, 1).matmul(&b.transpose(-1, -2)),
        "linear" => a.linear(b, &b.sum_over(&[1]).cos()),
        "convolution" => a.conv2d(b, 1, 0),
        "strided_convolution" => a.conv2d(b, 2, 2),
        "pooling" => a.max_pool2d(2, 2) * a.avg_pool2d(3, 1).slice(2, 1..3) * b.mean(),
        "dilated_convolution" => a.conv2d_with(b, nn::ConvOptions::new().padding(1).dilation(2)),
        "grouped_convolution" => {
            a.conv2d_with(b, nn::ConvOptions::new().stride(2).padding(1).groups(2))
        }
        "padded_pooling" => {
            (a - 2.0).max_pool2d_padded(3, 2, 1) * a.avg_pool2d_padded(3, 2, 1) * b.mean()
        }
        _ => arrangements(name, a, b),
    }
}

#[differentiate(second_order)]
fn arrangements(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    match name {
        "permute" => {
            let shape = [4 * a.size(0), 3];
            a.permute(&[2, 0, 1]).reshape(&shape) * b.squeeze(1).broadcast_to(&shape)
        }
        "slices" => a.slice(-1, 1..3) * b.select(2, 3).unsqueeze(-1) + a.slice(1, 2..2).sum(),
        "concat" => Tensor::concat(&[a.select(0, 1), b.clone(), b * b], 1),
        "stack" => Tensor::stack(&[a.clone(), a * b], -1),
        "index_select" => a.index_select(1, &[2, 0, 2]) * b + a.index_select(0, &[]).sum(),
        "gather" => (a * b).gather(1, &[2, 2], &[2, 2, 0, 1]),
        _ => crossings(name, a, b),
    }
}

#[differentiate(second_order)]
fn crossings(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    match name {
        "item" => Tensor::scalar(a.item()).sin() * b + Tensor::full(b.shape(), a.item() * b.sum()),
        "to_vec" => {
            let mut values = (a * b).to_vec();
            values.reverse();
            Tensor::new(a.shape(), &values) * a
        }
        "start_of_vec" => {
            let values = Tensor::to_vec(&(a * b));
            Tensor::new(&[2], &[values[0] * values[1], values[4]])
        }
        "map" => {
            let gain = b.sum();
            a.map(|x| (x * gain).sin()).map(f64::exp) * a
        }
        "map_by_path" => {
            let gain: f64 = b.sum();
            Tensor::map(a, |x: f64| (x * gain).sin().exp()) * a
        }
        "read_elements" => {
            let (sines, mut total) = (a.sin(), 0.0);
            for i in 0..2 {
                for j in 0..3 {
                    total += sines[[i, j]] * b[j];
                }
            }
            let corner: &[usize] = &[1, 2];
            a * total * a[corner]
        }
        "write_elements" => {
            let mut result = a * a;
            result[[0, 1]] = a[[1, 2]] * b[1];
            result[[1, 0]] *= result[[0, 1]].sin();
            result[[1, 0]] += b[0];
            result *= a;
            result * a[[0, 0]]
        }
        _ => reductions(name, a, b),
    }
}

#[differentiate(second_order)]
fn reductions(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> Tensor<f64> {
    match name {
        "sum_and_norm" => b * a.sum() * (a * b).norm(),
        "sums" => a.sum_over(&[0, 2]) * b.mean_over(&[-1]),
        "extremes" => a.max_over(&[1]) * b.min_over(&[0, 1]),
        "ties" => (a - detach(a.clone()) + b.floor()).max_over(&[1]),
        "variance" => a.var_over(&[0, 1], 1) * b.var_over(&[1], 0),
        "softmax" => (a + 1000.0).softmax(1) * (b - 1000.0).log_softmax(-1),
        "logsumexp" => (a * b + 1000.0).logsumexp(0) - 1000.0,
        "mse" => Tensor::scalar(nn::mse(a, b)),
        "cross_entropy" => Tensor::scalar(nn::cross_entropy(&(a * b * 30.0), &[2, 0])),
        "ignored_class" => Tensor::scalar(nn::cross_entropy_ignoring(&(a * b), &[2, 9, 0, 9], 9)),
        "gelu" => (a * 4.0).gelu() * (b * 4.0).gelu_tanh(),
        "binary_cross_entropy" => Tensor::scalar(nn::binary_cross_entropy_with_logits(
            &(a * 30.0),
            &b.sigmoid(),
        )),
        _ => panic!("no case is called {name}"),
    }
}

#[differentiate(second_order)]
fn sum_of_sines(name: &str, a: &Tensor<f64>, b: &Tensor<f64>) -> f64 {
    arithmetic(name, a, b).sin().sum()
}

#[test]
fn operations_match_pytorch() {
    assert_matches_pytorch!(
        arithmetic,
        sum_of_sines,
        "../fixtures/tensors/operations.json"
    );
}

#[test]
fn gelu_has_its_limits_at_infinity() {
    #[differentiate(second_order)]
    fn total(x: &Tensor<f64>) -> f64 {
        x.gelu().sum()
    }

    let x = Tensor::new(&[2], &[f64::NEG_INFINITY, f64::INFINITY]);
    assert_eq!(x.gelu().to_vec(), [0.0, f64::INFINITY]);
    assert_eq!(total::grad(&x).to_vec(), [0.0, 1.0]);
    assert_eq!(total::hvp(&x, &Tensor::ones(&[2])).to_vec(), [0.0, 0.0]);
}

#[test]
fn a_batch_of_ignored_classes_has_no_gradient() {
    let logits = Tensor::<f64>::ones(&[2, 3]);
    let (loss, gradient) = nn::cross_entropy_ignoring::value_and_grad(&logits, &[1, 1], 1);
    assert!(loss.is_nan());
    assert_eq!(gradient, Tensor::zeros(&[2, 3]));
}
