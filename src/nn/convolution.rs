//! The convolution layer that has every setting.

use super::layers::initial_bound;
use super::{ConvOptions, uniform};
use crate::{Differentiable, Real, Tensor, differentiate};
use rand::Rng;

/// A convolution of images that may have dilation and groups, and no bias: PyTorch's `Conv2d`.
#[derive(Clone, Debug, Differentiable)]
#[non_exhaustive]
pub struct Convolution<F: Real = f32> {
    /// Of shape `[outputs, inputs / groups, kernel height, kernel width]`.
    pub weight: Tensor<F>,
    /// Of shape `[outputs]`.
    pub bias: Option<Tensor<F>>,
    /// The stride, the padding, the dilation and the groups.
    #[differentiable(skip)]
    pub options: ConvOptions,
}

impl<F: Real> Convolution<F> {
    /// A layer with a random square kernel and a random bias.
    ///
    /// # Panics
    /// Unless the number of groups divides those of the inputs and the outputs.
    #[track_caller]
    pub fn new(
        inputs: usize,
        outputs: usize,
        kernel: usize,
        options: ConvOptions,
        rng: &mut impl Rng,
    ) -> Self {
        let groups = options.groups;
        assert!(
            groups > 0 && inputs.is_multiple_of(groups) && outputs.is_multiple_of(groups),
            "`Convolution` cannot split {inputs} inputs and {outputs} outputs into {groups} groups"
        );
        let bound = initial_bound(inputs / groups * kernel * kernel);
        Self {
            weight: uniform(&[outputs, inputs / groups, kernel, kernel], bound, rng),
            bias: Some(uniform(&[outputs], bound, rng)),
            options,
        }
    }

    /// The same layer without its bias, as before a [`BatchNorm`](super::BatchNorm).
    #[must_use]
    pub fn without_bias(self) -> Self {
        Self { bias: None, ..self }
    }
}

#[differentiate(second_order)]
impl<F: Real> Convolution<F> {
    /// From `[batch, inputs, height, width]` to `[batch, outputs, rows, columns]`.
    #[track_caller]
    pub fn forward(&self, x: &Tensor<F>) -> Tensor<F> {
        let sums = x.conv2d_with(&self.weight, self.options);
        match &self.bias {
            Some(bias) => sums + bias.unsqueeze(1).unsqueeze(2),
            None => sums,
        }
    }
}
