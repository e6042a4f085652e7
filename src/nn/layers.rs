//! The basic layers.

use super::{normal, uniform};
use crate::{Differentiable, Real, Tensor, detach, differentiate};
use alloc::vec::Vec;
use rand::Rng;

/// PyTorch's bound on the initial parameters of a unit with this many inputs.
pub(super) fn initial_bound(inputs: usize) -> f64 {
    (inputs.max(1) as f64).sqrt().recip()
}

/// An affine map of the last axis.
#[derive(Clone, Debug, Differentiable)]
pub struct Linear<F: Real = f32> {
    /// Of shape `[outputs, inputs]`.
    pub weight: Tensor<F>,
    /// Of shape `[outputs]`.
    pub bias: Tensor<F>,
}

impl<F: Real> Linear<F> {
    /// A layer with random parameters.
    pub fn new(inputs: usize, outputs: usize, rng: &mut impl Rng) -> Self {
        let bound = initial_bound(inputs);
        Self {
            weight: uniform(&[outputs, inputs], bound, rng),
            bias: uniform(&[outputs], bound, rng),
        }
    }
}

#[differentiate(second_order)]
impl<F: Real> Linear<F> {
    /// From `[.., inputs]` to `[.., outputs]`.
    #[track_caller]
    pub fn forward(&self, x: &Tensor<F>) -> Tensor<F> {
        x.linear(&self.weight, &self.bias)
    }
}

/// What an [`Mlp`] applies between its layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Differentiable)]
#[non_exhaustive]
pub enum Activation {
    /// [`Tensor::relu`]
    Relu,
    /// [`Tensor::sigmoid`]
    Sigmoid,
    /// [`Tensor::tanh`]
    Tanh,
    /// [`Tensor::gelu`]
    Gelu,
}

/// Linear layers with an activation between them, and none after the last.
#[derive(Clone, Debug, Differentiable)]
#[non_exhaustive]
pub struct Mlp<F: Real = f32> {
    /// From the input to the output.
    pub layers: Vec<Linear<F>>,
    /// Applied to the result of every layer but the last.
    pub activation: Activation,
}

impl<F: Real> Mlp<F> {
    /// A network with random parameters. `sizes` starts with the input's and ends with the output's.
    pub fn new(sizes: &[usize], activation: Activation, rng: &mut impl Rng) -> Self {
        let layers = sizes
            .windows(2)
            .map(|pair| Linear::new(pair[0], pair[1], rng))
            .collect();
        Self { layers, activation }
    }
}

#[differentiate(second_order)]
impl<F: Real> Mlp<F> {
    /// From `[.., inputs]` to `[.., outputs]`.
    #[track_caller]
    pub fn forward(&self, x: &Tensor<F>) -> Tensor<F> {
        let mut hidden = x.clone();
        for (depth, layer) in self.layers.iter().enumerate() {
            if depth > 0 {
                hidden = match self.activation {
                    Activation::Relu => hidden.relu(),
                    Activation::Sigmoid => hidden.sigmoid(),
                    Activation::Tanh => hidden.tanh(),
                    Activation::Gelu => hidden.gelu(),
                };
            }
            hidden = layer.forward(&hidden);
        }
        hidden
    }
}

/// A convolution of images, with a bias. [`Convolution`](super::Convolution) has more settings.
#[derive(Clone, Debug, Differentiable)]
pub struct Conv2d<F: Real = f32> {
    /// Of shape `[outputs, inputs, kernel height, kernel width]`.
    pub weight: Tensor<F>,
    /// Of shape `[outputs]`.
    pub bias: Tensor<F>,
    /// The step between windows.
    pub stride: usize,
    /// The number of zeros added on each side.
    pub padding: usize,
}

impl<F: Real> Conv2d<F> {
    /// A layer with a random square kernel, a stride of 1 and no padding.
    pub fn new(inputs: usize, outputs: usize, kernel: usize, rng: &mut impl Rng) -> Self {
        let bound = initial_bound(inputs * kernel * kernel);
        Self {
            weight: uniform(&[outputs, inputs, kernel, kernel], bound, rng),
            bias: uniform(&[outputs], bound, rng),
            stride: 1,
            padding: 0,
        }
    }
}

#[differentiate(second_order)]
impl<F: Real> Conv2d<F> {
    /// From `[batch, inputs, height, width]` to `[batch, outputs, rows, columns]`.
    #[track_caller]
    pub fn forward(&self, x: &Tensor<F>) -> Tensor<F> {
        x.conv2d(&self.weight, self.stride, self.padding) + self.bias.unsqueeze(1).unsqueeze(2)
    }
}

/// A vector for each of a set of tokens.
#[derive(Clone, Debug, Differentiable)]
#[non_exhaustive]
pub struct Embedding<F: Real = f32> {
    /// Of shape `[tokens, width]`.
    pub weight: Tensor<F>,
}

impl<F: Real> Embedding<F> {
    /// A table of standard normal vectors.
    pub fn new(tokens: usize, width: usize, rng: &mut impl Rng) -> Self {
        Self {
            weight: normal(&[tokens, width], 1.0, rng),
        }
    }
}

#[differentiate(second_order)]
impl<F: Real> Embedding<F> {
    /// The vectors of `tokens`, which may repeat, in the shape `[tokens.len(), width]`.
    #[track_caller]
    pub fn forward(&self, tokens: &[usize]) -> Tensor<F> {
        self.weight.index_select(0, tokens)
    }
}

/// Standardises the last axis, then scales and shifts it.
#[derive(Clone, Debug, Differentiable)]
#[non_exhaustive]
pub struct LayerNorm<F: Real = f32> {
    /// Of shape `[width]`.
    pub weight: Tensor<F>,
    /// Of shape `[width]`.
    pub bias: Tensor<F>,
    /// Added to the variance.
    #[differentiable(skip)]
    pub epsilon: F,
}

impl<F: Real> LayerNorm<F> {
    /// A layer that only standardises, with an epsilon of `1e-5`.
    pub fn new(width: usize) -> Self {
        Self {
            weight: Tensor::ones(&[width]),
            bias: Tensor::zeros(&[width]),
            epsilon: F::real_from_f64(1e-5),
        }
    }
}

#[differentiate(second_order)]
impl<F: Real> LayerNorm<F> {
    /// From `[.., width]` to the same shape.
    #[track_caller]
    pub fn forward(&self, x: &Tensor<F>) -> Tensor<F> {
        check_width(detach(x), detach(&self.weight));
        let centred = x - x.mean_over(&[-1]).unsqueeze(-1);
        let variance = (&centred * &centred).mean_over(&[-1]).unsqueeze(-1);
        centred * (variance + self.epsilon).sqrt().recip() * &self.weight + &self.bias
    }
}

/// Broadcasting alone would accept a last axis of size 1.
#[track_caller]
fn check_width<F: Real>(x: &Tensor<F>, weight: &Tensor<F>) {
    let (x, weight) = (x.shape(), weight.shape());
    assert!(
        x.ends_with(weight),
        "`LayerNorm` cannot combine the shapes {x:?} and {weight:?}"
    );
}
