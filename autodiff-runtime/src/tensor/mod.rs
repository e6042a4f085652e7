//! Tensors. A few primitives state their derivatives as a [`rule::Rule`]; the rest is composed of them.

mod composite;
mod convert;
mod differentiable;
mod elements;
mod elementwise;
mod form;
mod indexing;
pub(crate) mod kernels;
mod layout;
mod mask;
mod matrices;
mod operand;
mod operators;
mod product;
mod reduce;
pub(crate) mod rule;
mod shadow;
mod storage;
mod views;
mod window;

pub use mask::Mask;
pub use operand::Operand;
pub(crate) use {elementwise::*, form::*, rule::primitives};

use crate::Real;
use alloc::sync::Arc;
use core::fmt;
use ndarray::{ArcArray, Dimension};

/// An array of `f32` or `f64` with any number of axes.
///
/// It holds only numbers. Clones and views share memory until one of them is written to, so they
/// are cheap, and never see each other's changes. A negative axis counts from the last.
/// Operations panic on shapes, axes or indices that do not fit.
#[derive(Clone)]
pub struct Tensor<F = f32>(Arc<storage::Storage<F>>);

impl<F: Real> Tensor<F> {
    /// A tensor of the constants `element(index)`, called in row-major order.
    pub fn from_fn(shape: &[usize], mut element: impl FnMut(&[usize]) -> F) -> Self {
        Self::from_array(ArcArray::from_shape_fn(shape, |index| {
            element(index.slice())
        }))
    }

    /// The elements in row-major order, to change in place. Not for differentiated code.
    pub fn values_mut(&mut self) -> &mut [F] {
        if !self.array().is_standard_layout() {
            *self = self.contiguous();
        }
        self.array_mut().as_slice_mut().expect("it is row-major")
    }
}

impl<F: PartialEq> PartialEq for Tensor<F> {
    fn eq(&self, other: &Self) -> bool {
        self.array() == other.array()
    }
}

impl<F: fmt::Display> fmt::Display for Tensor<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.array().fmt(f)
    }
}

impl<F: fmt::Debug> fmt::Debug for Tensor<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let elements = self
            .array()
            .map(|element| fmt::from_fn(move |f| element.fmt(f)));
        write!(f, "Tensor({elements}, shape {:?})", self.array().shape())
    }
}
