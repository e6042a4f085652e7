//! Convolutions of images.

use crate::Tensor;
use crate::array::convolution::Convolution;
use crate::array::layout;
use crate::array::matrices::Factors;
use crate::array::windows::{Steps, Windows};
use crate::derivatives::form::{Fixed, Whole};
use crate::derivatives::primitive::{Jacobian, Motion, primitives};
use crate::derivatives::shadow::Lane;
use autodiff_runtime::{Inert, Real};
use std::sync::Arc;

/// The settings of [`Tensor::conv2d_with`], with the meanings that they have in PyTorch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ConvOptions {
    /// The step between windows.
    pub stride: usize,
    /// The number of zeros added on each side.
    pub padding: usize,
    /// The step between the elements of a window.
    pub dilation: usize,
    /// Into how many groups the channels fall. An output sees only the inputs of its group.
    pub groups: usize,
}

impl Inert for ConvOptions {}
autodiff_runtime::without_gradient!(ConvOptions);

impl Default for ConvOptions {
    fn default() -> Self {
        Self::new()
    }
}

macro_rules! setters {
    ($($name:ident),*) => {$(
        #[doc = concat!("With this `", stringify!($name), "`.")]
        #[must_use]
        pub const fn $name(self, $name: usize) -> Self {
            Self { $name, ..self }
        }
    )*};
}

impl ConvOptions {
    /// No padding, and 1 for the rest.
    pub const fn new() -> Self {
        Self {
            stride: 1,
            padding: 0,
            dilation: 1,
            groups: 1,
        }
    }

    setters!(stride, padding, dilation, groups);
}

primitives! {
    /// Cross-correlates images `[batch, inputs, height, width]`, padded with zeros, with a `weight`
    /// of shape `[outputs, inputs, kernel height, kernel width]`.
    pub fn conv2d(&self as Whole, weight: &Self as Whole, stride: usize as Fixed, padding: usize as Fixed) -> Self as Whole {
        Convolved::run(self, weight, ConvOptions::new().stride(stride).padding(padding))
    }

    /// [`conv2d`](Self::conv2d) with dilation and groups too. The `weight` has the shape
    /// `[outputs, inputs / groups, kernel height, kernel width]`.
    pub fn conv2d_with(&self as Whole, weight: &Self as Whole, options: ConvOptions as Fixed) -> Self as Whole {
        Convolved::run(self, weight, options)
    }
}

/// The position of the images among the inputs. The weight is the other.
const IMAGES: usize = 0;

struct Convolved<F> {
    convolution: Convolution,
    inputs: [Tensor<F>; 2],
}

impl<F: Real> Convolved<F> {
    #[track_caller]
    fn run(images: &Tensor<F>, weight: &Tensor<F>, options: ConvOptions) -> (Tensor<F>, Self) {
        let ConvOptions {
            stride,
            padding,
            dilation,
            groups,
        } = options;
        let (&[_, channels, _, _], &[outputs, inputs, height, width]) =
            (images.shape(), weight.shape())
        else {
            layout::mismatch("conv2d", images.shape(), weight.shape())
        };
        if groups == 0
            || inputs.checked_mul(groups) != Some(channels)
            || !outputs.is_multiple_of(groups)
        {
            let (images, weight) = (images.shape(), weight.shape());
            match groups {
                1 => layout::mismatch("conv2d", images, weight),
                _ => panic!(
                    "`conv2d` cannot combine the shapes {images:?} and {weight:?} in {groups} groups"
                ),
            }
        }
        let convolution = Convolution {
            windows: Windows::new(
                "conv2d",
                images.shape(),
                [height, width],
                Steps {
                    stride,
                    padding,
                    dilation,
                },
            ),
            weight: [outputs, inputs, height, width],
            groups,
        };
        let inputs = [images.clone(), weight.clone()];
        (
            convolution.apply(images, weight, Factors::Values),
            Self {
                convolution,
                inputs,
            },
        )
    }

    /// The adjoint of `input`, if the other input were `other`.
    fn adjoint(&self, input: usize, seed: &Tensor<F>, other: &Tensor<F>) -> Lane<F> {
        let (convolution, seed, other) = (self.convolution, seed.clone(), other.clone());
        match input {
            IMAGES => Lane::Pending(Arc::new(move || convolution.images_adjoint(&seed, &other))),
            _ => Lane::Dense(convolution.weight_adjoint(&seed, &other)),
        }
    }
}

impl<F: Real> Jacobian<F> for Convolved<F> {
    fn push(&self, input: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        let mut inputs = self.inputs.each_ref();
        inputs[input] = tangent;
        sum.add(
            self.convolution
                .apply(inputs[0], inputs[1], Factors::Derivatives),
        );
    }

    fn pull(&self, input: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        sum.merge(self.adjoint(input, seed, &self.inputs[1 - input]));
    }

    fn bend(&self, input: usize, seed: &Tensor<F>, motion: &Motion<F>, sum: &mut Lane<F>) {
        if let Some(tangent) = motion.input(1 - input) {
            sum.merge(self.adjoint(input, seed, tangent));
        }
    }
}
