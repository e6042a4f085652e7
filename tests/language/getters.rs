//! Functions that return shared references, whether or not they only find a place.
use differentiate::prelude::*;
use std::cell::Cell;

pub const X: &[f64] = &[0.4, -0.9, 1.3, 0.2, 0.7, -0.5];
const DEFAULTS: [f64; 2] = [0.5, 2.0];

#[derive(Differentiable)]
struct Layer<T> {
    weights: Vec<T>,
    pair: [T; 2],
    columns: usize,
}

#[differentiate]
impl<T: num_traits::Float> Layer<T> {
    fn row(&self, i: usize) -> &[T] {
        assert!(i * self.columns < self.weights.len());
        let start = i * self.columns;
        &self.weights[start..start + self.columns]
    }

    fn pair(&self) -> &[T] {
        &self.pair
    }

    fn doubled(&self) -> Vec<T> {
        self.weights.iter().map(|&w| w + w).collect()
    }

    fn corner(&self, i: usize) -> T {
        self.row(i)[0] * self.pair[1]
    }
}

#[derive(Differentiable)]
struct Net {
    layers: Vec<Layer<f64>>,
    biases: Vec<f64>,
    shape: Vec<usize>,
    #[differentiable(skip)]
    fixed: Vec<f64>,
    #[differentiable(skip)]
    turn: Cell<usize>,
}

#[differentiate]
impl Net {
    fn layer(&self, i: usize) -> &Layer<f64> {
        &self.layers[i]
    }

    fn shape(&self) -> &[usize] {
        &self.shape
    }

    fn biases(&self) -> &Vec<f64> {
        &self.biases
    }

    fn any_of(&self, which: usize) -> &[f64] {
        if which == 0 {
            return &self.fixed;
        }
        match which {
            1 => &self.biases[1..],
            2 => &DEFAULTS,
            _ => &self.layers[0].weights,
        }
    }

    fn first_row(&self) -> &[f64] {
        self.layer(0).row(0)
    }

    fn advance(&self) -> usize {
        self.turn.replace(self.turn.get() + 1)
    }

    fn next_biases(&self) -> &[f64] {
        &self.biases[detach(self).advance()..]
    }

    fn shrink(&mut self) {
        self.biases[0] = self.biases[0].sin() * self.biases[1];
    }
}

#[differentiate]
fn second_half<T: num_traits::Float>(x: &[T]) -> &[T] {
    x.split_at(x.len() / 2).1
}

#[differentiate]
fn longer<'a>(a: &'a [f64], b: &'a [f64]) -> &'a [f64] {
    if a.len() > b.len() { a } else { b }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let layer = Layer {
        weights: x.to_vec(),
        pair: [x[0] * x[1], x[2]],
        columns: 2,
    };
    let mut net = Net {
        layers: vec![layer],
        biases: x.iter().map(|v| v.cos()).collect(),
        shape: vec![1, 2],
        fixed: vec![3.0, 4.0],
        turn: Cell::new(0),
    };
    let mut s = second_half(x)[1] * longer(&x[4..], x)[0] + net.first_row()[1];
    for i in 0..3 {
        s += net.layer(0).row(i)[1] * net.layer(0).pair()[i % 2] + net.layer(0).doubled()[i];
        s += net.layer(0).corner(i) * net.layer(0).weights[net.shape()[1]];
        s += net.any_of(i)[1] * net.any_of(i + 1)[0] * net.next_biases()[0];
        let (biases, row) = (net.biases(), net.layer(0).row(i));
        let (before, whole) = (biases[0], row.iter().map(|w| w * w).sum::<f64>());
        net.shrink();
        s = s.sin() + before * whole * net.biases()[0];
    }
    s
}
