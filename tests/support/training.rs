//! The model of `fixtures/optim/make.py`, and what PyTorch made of it.
#![allow(dead_code, reason = "each test binary uses a part of this module")]

use differentiate::parameters;
use differentiate::prelude::*;
use num_traits::Float;

#[derive(Clone, Debug, PartialEq, Differentiable)]
pub struct Layer<T> {
    pub weight: Vec<T>,
    pub bias: Option<T>,
}

#[derive(Clone, Debug, PartialEq, Differentiable)]
pub struct Model<T> {
    pub layers: Vec<Layer<T>>,
}

impl<T: Float + Differentiable + 'static> Model<T> {
    pub fn zeros() -> Self {
        let layer = Layer {
            weight: vec![T::zero(); 3],
            bias: Some(T::zero()),
        };
        Self {
            layers: vec![layer; 2],
        }
    }

    pub fn initial() -> Self {
        let mut model = Self::zeros();
        parameters::fill(&mut model, &pytorch::<T>("initial"));
        model
    }
}

#[differentiate]
fn predict<T: Float>(model: &Model<T>, mut x: T) -> T {
    for layer in &model.layers {
        let mut sum = T::zero();
        for &weight in &layer.weight {
            sum = sum + (weight * x + layer.bias.unwrap()).tanh();
        }
        x = sum;
    }
    x
}

#[differentiate]
pub fn loss<T: Float>(model: &Model<T>) -> T {
    let (one, half) = (T::one(), T::from(0.5).unwrap());
    (predict(model, half) - one).powi(2) + (predict(model, -one) + half).powi(2)
}

pub fn pytorch<T>(name: &str) -> Vec<f64> {
    reference(&format!("{name}_{}", std::any::type_name::<T>()))
}

pub fn reference(name: &str) -> Vec<f64> {
    let mut lines = include_str!("../fixtures/optim/pytorch.txt").lines();
    let numbers = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(' '));
    numbers
        .unwrap()
        .split(' ')
        .map(|number| number.parse().unwrap())
        .collect()
}
