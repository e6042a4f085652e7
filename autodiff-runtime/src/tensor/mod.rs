//! Tensors. A few primitives state their derivatives as a [`rule::Rule`]; the rest is composed of them.

mod composite;
mod differentiable;
mod elementwise;
mod form;
mod indexing;
pub(crate) mod kernels;
mod layout;
mod mask;
mod operators;
mod product;
mod reduce;
pub(crate) mod rule;
mod shadow;
mod views;
mod window;

pub use form::Operand;
pub use mask::Mask;
pub(crate) use {elementwise::*, form::*, rule::primitives};

use crate::{Matrix, Real};
use alloc::{vec, vec::Vec};
use core::fmt;
use ndarray::{ArcArray, Dimension, IxDyn};

/// An array of `f32` or `f64` with any number of axes.
///
/// It holds only numbers. Clones and views share memory until one of them is written to, so they
/// are cheap, and never see each other's changes. A negative axis counts from the last.
/// Operations panic on shapes, axes or indices that do not fit.
#[derive(Clone, PartialEq)]
pub struct Tensor<F = f32>(ArcArray<F, IxDyn>);

impl<F: Real> Tensor<F> {
    /// A tensor with no axes, and one element.
    pub fn scalar(value: F) -> Self {
        Self::full(&[], value)
    }

    /// A tensor whose elements are all `value`.
    pub fn full(shape: &[usize], value: F) -> Self {
        Self::packed(shape, vec![value; shape.iter().product()])
    }

    /// A tensor of the constants `element(index)`, called in row-major order.
    pub fn from_fn(shape: &[usize], mut element: impl FnMut(&[usize]) -> F) -> Self {
        Self(ArcArray::from_shape_fn(shape, |index| {
            element(index.slice())
        }))
    }

    /// The elements in row-major order, to change in place. Not for differentiated code.
    pub fn values_mut(&mut self) -> &mut [F] {
        if !self.0.is_standard_layout() {
            *self = self.contiguous();
        }
        self.0.as_slice_mut().expect("the layout is row-major")
    }

    #[track_caller]
    fn packed(shape: &[usize], values: Vec<F>) -> Self {
        let len = values.len();
        match ArcArray::from_shape_vec(shape, values) {
            Ok(array) => Self(array),
            Err(_) => panic!("{len} values do not fill a tensor of shape {shape:?}"),
        }
    }
}

impl<F: Real> From<Matrix<F>> for Tensor<F> {
    fn from(matrix: Matrix<F>) -> Self {
        let (rows, columns) = matrix.shape();
        Self::packed(&[rows, columns], matrix.into_vec())
    }
}

impl<F: fmt::Display> fmt::Display for Tensor<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl<F: fmt::Debug> fmt::Debug for Tensor<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let elements = self.0.map(|element| fmt::from_fn(move |f| element.fmt(f)));
        write!(f, "Tensor({elements}, shape {:?})", self.0.shape())
    }
}
