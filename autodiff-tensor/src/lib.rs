//! The tensors of the `differentiate` crate, which is the one to depend on.
//!
//! `array` holds the numbers and knows no derivative. `derivatives` turns a primitive's Jacobian into
//! its siblings. Of the `operations` a few are such primitives, and the rest is composed of them.
#![deny(missing_docs, unsafe_code)]

mod array;
mod derivatives;
mod operations;

#[doc(hidden)]
pub use array::storage::release_spares;
pub use operations::{ConvOptions, Mask, Operand};

// `#[differentiate]` finds the runtime at `::differentiate::__private`, here as anywhere.
extern crate self as differentiate;
use autodiff_runtime as __private;

use autodiff_runtime::Real;
use ndarray::{ArcArray, Dimension};
use std::fmt;
use std::sync::Arc;

/// An array of `f32` or `f64` with any number of axes.
///
/// It holds only numbers. Clones and views share memory until one of them is written to, so they
/// are cheap, and never see each other's changes. A negative axis counts from the last.
/// Operations panic on shapes, axes or indices that do not fit.
#[derive(Clone)]
pub struct Tensor<F = f32>(Arc<array::storage::Storage<F>>);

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
