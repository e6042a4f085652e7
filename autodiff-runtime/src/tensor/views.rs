//! The same elements in another arrangement, and the ways into and out of a tensor.

use super::rule::{Linear, Rule, linear};
use super::{Discrete, Fixed, Floats, Scalar, Tensor, Whole, kernels, layout, primitives};
use crate::{NoGradient, Real, Seq};
use alloc::vec::Vec;
use ndarray::{Axis, Dimension};

primitives! {
    /// A tensor of `values`, in row-major order.
    pub fn new(shape: &[usize] as Fixed, values: &[F] as Floats) -> Self as Whole {
        Self::packed(&[values.len()], values.to_vec()).reshape_rule("new", shape)
    }

    /// A tensor of zeros.
    pub fn zeros(shape: &[usize] as Fixed) -> Self as Whole {
        (Self::full(shape, F::zero()), ())
    }

    /// A tensor of ones.
    pub fn ones(shape: &[usize] as Fixed) -> Self as Whole {
        (Self::full(shape, F::one()), ())
    }

    /// The elements in row-major order.
    pub fn values(&self as Whole) -> Vec<F> as Floats {
        let shape = self.0.raw_dim();
        let rule = Linear::new(Self::clone, move |seed, sum| {
            kernels::add(sum.dense(shape.slice()).values_mut(), &seed.flat())
        });
        (self.flat().into_owned(), rule)
    }

    /// The only element.
    pub fn item(&self as Whole) -> F as Scalar {
        let (scalar, rule) = self.reshape_rule("item", &[]);
        (scalar.flat()[0], rule)
    }

    /// The size of each axis.
    pub fn shape(&self as Fixed) -> &[usize] as Discrete<Seq<NoGradient>> {
        (self.0.shape(), ())
    }

    /// The size of one axis.
    pub fn size(&self as Fixed, axis: isize as Fixed) -> usize as Discrete {
        (self.shape()[self.axis("size", axis)], ())
    }

    /// The number of axes.
    pub fn ndim(&self as Fixed) -> usize as Discrete {
        (self.0.ndim(), ())
    }

    /// The number of elements.
    pub fn numel(&self as Fixed) -> usize as Discrete {
        (self.0.len(), ())
    }

    /// The same elements, in row-major order, in another shape.
    pub fn reshape(&self as Whole, shape: &[usize] as Fixed) -> Self as Whole {
        self.reshape_rule("reshape", shape)
    }

    /// Inserts an axis of size 1, which is `axis` of the result.
    pub fn unsqueeze(&self as Whole, axis: isize as Fixed) -> Self as Whole {
        let axis = layout::position("unsqueeze", axis, self.ndim() + 1, self.shape());
        self.reshape_rule(
            "unsqueeze",
            self.0.raw_dim().insert_axis(Axis(axis)).slice(),
        )
    }

    /// Removes `axis`, which must have size 1.
    pub fn squeeze(&self as Whole, axis: isize as Fixed) -> Self as Whole {
        let mut shape = self.shape().to_vec();
        shape.remove(self.axis("squeeze", axis));
        self.reshape_rule("squeeze", &shape)
    }

    /// Exchanges two axes.
    pub fn transpose(
        &self as Whole,
        first: isize as Fixed,
        second: isize as Fixed
    ) -> Self as Whole {
        let (first, second) = (
            self.axis("transpose", first),
            self.axis("transpose", second),
        );
        let swapped = move |x: &Self| x.viewed(|view| view.swap_axes(first, second));
        linear(self, swapped, move |seed, sum| sum.add(swapped(seed)))
    }

    /// Reorders the axes: axis `i` of the result is `axes[i]`.
    pub fn permute(&self as Whole, axes: &[isize] as Fixed) -> Self as Whole {
        self.permute_rule(axes)
    }

    /// Repeats the elements as arithmetic with a tensor of `shape` would.
    pub fn broadcast_to(&self as Whole, shape: &[usize] as Fixed) -> Self as Whole {
        layout::check_broadcasts_to("broadcast_to", shape, self.shape());
        let (old, new) = (self.0.raw_dim(), shape.to_vec());
        linear(
            self,
            move |x| x.expanded(&new),
            move |seed, sum| sum.add(seed.summed_to(old.slice())),
        )
    }
}

impl<F: Real> Tensor<F> {
    #[track_caller]
    fn reshape_rule(&self, operation: &str, shape: &[usize]) -> (Self, impl Rule<F> + use<F>) {
        let (old, new) = (self.0.raw_dim(), ndarray::IxDyn(shape));
        let fits = new.size_checked() == Some(self.numel());
        assert!(
            fits,
            "`{operation}` cannot turn the shape {:?} into {shape:?}",
            self.shape()
        );
        linear(
            self,
            move |x| x.reshaped(new.slice()),
            move |seed, sum| sum.add(seed.reshaped(old.slice())),
        )
    }

    #[track_caller]
    fn permute_rule(&self, axes: &[isize]) -> (Self, impl Rule<F> + use<F>) {
        let (order, shape) = (self.distinct_axes("permute", axes), self.shape());
        assert!(
            order.len() == shape.len(),
            "`permute` needs every axis of the shape {shape:?}, but got {axes:?}"
        );
        let mut inverse: Vec<usize> = (0..order.len()).collect();
        inverse.sort_by_key(|&axis| order[axis]);
        let permuted = |x: &Self, order: &[usize]| Self(x.0.clone().permuted_axes(order));
        linear(
            self,
            move |x| permuted(x, &order),
            move |seed, sum| sum.add(permuted(seed, &inverse)),
        )
    }
}
