//! Parameters and results other than one slice and one number.

use crate::numbers;
use crate::support::{assert_close, numeric_gradient};
use differentiate::prelude::*;

#[derive(Clone, Differentiable)]
struct Layer {
    rows: Vec<Vec<f64>>,
    bias: [f64; 3],
    #[differentiable(skip)]
    gain: f64,
}

#[derive(Clone, Differentiable)]
struct Network {
    layers: Vec<Layer>,
    head: Vec<f64>,
    offset: (f64, u8),
}

struct Sample<'a> {
    input: &'a [f64],
    target: Option<f64>,
    class: usize,
}

#[differentiate(second_order)]
impl Layer {
    fn apply(&self, input: &[f64]) -> Vec<f64> {
        let sums = self
            .rows
            .iter()
            .map(|row| row.iter().zip(input).map(|(w, x)| w * x).sum::<f64>());
        sums.zip(self.bias)
            .map(|(sum, bias)| (self.gain * sum + bias).tanh())
            .collect()
    }
}

#[differentiate(second_order, wrt(network))]
fn loss(network: &Network, samples: &[Sample<'_>]) -> f64 {
    let mut total = 0.0;
    for sample in samples {
        let mut signal = sample.input.to_vec();
        for layer in &network.layers {
            signal = layer.apply(&signal);
        }
        let guess = signal[sample.class] * network.head[sample.class]
            + network.offset.0 * f64::from(network.offset.1);
        total += sample
            .target
            .map_or(guess, |target| (guess - target).powi(2));
    }
    total / samples.len() as f64
}

#[test]
fn nested_structs_and_ragged_constants() {
    let x = numbers();
    let layer = |from: usize, width| Layer {
        rows: x[from..]
            .chunks(width)
            .take(3)
            .map(<[f64]>::to_vec)
            .collect(),
        bias: [0.1, -0.4, 0.2],
        gain: 0.5,
    };
    let network = Network {
        layers: vec![layer(0, 6), layer(20, 3)],
        head: x[..3].to_vec(),
        offset: (0.3, 2),
    };
    for shortest in [6, 4] {
        let sample = |k: usize| Sample {
            input: &x[k..k + (shortest + k % 3).min(6)],
            target: (!k.is_multiple_of(4)).then_some(x[k]),
            class: k % 3,
        };
        let samples: Vec<Sample> = (0..21).map(sample).collect();
        loss::check(&network, &samples).unwrap();
        let (_, pullback) = loss::vjp(&network, &samples);
        let [fast, general] = [loss::grad(&network, &samples), pullback(1.0)]
            .map(|gradient| differentiate::parameters::flatten(&gradient));
        assert_close(&fast, &general);
    }
    assert_fast!(loss);
}

#[differentiate]
fn single(x: &[f32], scale: &f32) -> f32 {
    x.iter()
        .map(|&x| (scale * x).sin() * (f64::from(x).exp() as f32))
        .sum()
}

#[test]
fn single_precision_among_double() {
    let x: Vec<f32> = numbers().into_iter().map(|x| x as f32).collect();
    let (by_x, by_scale) = single::grad(&x, &2.0);
    for (&x, slope) in x.iter().zip(by_x) {
        approx::assert_relative_eq!(
            slope,
            x.exp() * (2.0 * (2.0 * x).cos() + (2.0 * x).sin()),
            epsilon = 1e-5
        );
    }
    let expected: f32 = x.iter().map(|x| x * x.exp() * (2.0 * x).cos()).sum();
    approx::assert_relative_eq!(by_scale, expected, max_relative = 1e-5);
    assert_fast!(single);
}

#[differentiate]
fn smoothed(mut x: Vec<f64>) -> f64 {
    for i in 1..x.len() {
        x[i] *= x[i - 1].cos();
    }
    x.iter().sum()
}

#[test]
fn a_vec_by_value_that_is_overwritten() {
    let x = numbers();
    assert_close(
        &smoothed::grad(x.clone()),
        &numeric_gradient(|x| smoothed(x.to_vec()), &x),
    );
    assert_fast!(smoothed);
}

#[differentiate]
fn polar(point: &[f64; 2], scale: f64) -> [f64; 2] {
    [scale * point[0].hypot(point[1]), point[1].atan2(point[0])]
}

#[test]
fn the_jacobian_of_a_short_array() {
    let jacobian = polar::jacobian(&[3.0, 4.0], 2.0);
    assert_eq!(jacobian.shape(), (2, 3));
    assert_close(jacobian.as_slice(), &[1.2, 1.6, 5.0, -0.16, 0.12, 0.0]);
    assert_fast!(polar);
}

#[derive(Clone, Differentiable)]
struct Centred {
    #[differentiable(rename = "skip")]
    weights: Vec<f64>,
    #[differentiable(buffer)]
    means: Vec<f64>,
    #[differentiable(rename = "scale", buffer)]
    gain: f64,
}

#[differentiate]
fn spread(model: &Centred) -> f64 {
    let pairs = model.weights.iter().zip(&model.means);
    pairs
        .map(|(weight, mean)| model.gain * (weight - mean).powi(2))
        .sum()
}

#[test]
fn buffers_are_constants() {
    let model = Centred {
        weights: numbers(),
        means: vec![0.25; 37],
        gain: 1.5,
    };
    let expected: Vec<f64> = numbers()
        .iter()
        .map(|weight| 3.0 * (weight - 0.25))
        .collect();
    assert_close(
        &differentiate::parameters::flatten(&spread::grad(&model)),
        &expected,
    );
    assert_fast!(spread);
}

#[derive(Differentiable)]
struct Pair<T> {
    left: T,
    right: T,
}

#[differentiate]
fn paired(pair: &Pair<Vec<f64>>) -> f64 {
    pair.left
        .iter()
        .zip(&pair.right)
        .map(|(a, b)| a * b * b)
        .sum()
}

#[test]
fn two_sequences_of_one_type_parameter() {
    assert_fast!(paired);
    let gradient = paired::grad(&Pair {
        left: vec![1.0, 2.0],
        right: vec![3.0, 4.0],
    });
    assert_close(&gradient.left, &[9.0, 16.0]);
    assert_close(&gradient.right, &[6.0, 16.0]);
}
