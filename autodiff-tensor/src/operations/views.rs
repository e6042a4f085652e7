//! The same elements in another arrangement, and the ways into and out of a tensor.

use crate::Tensor;
use crate::array::{kernels, layout};
use crate::derivatives::form::{Discrete, Fixed, Floats, Scalar, Whole};
use crate::derivatives::primitive::{Jacobian, Linear, linear, primitives};
use autodiff_runtime::{NoGradient, Real, Seq};
use ndarray::{Axis, Dimension, IxDyn};

primitives! {
    /// A tensor of `values`, in row-major order.
    pub fn new(shape: &[usize] as Fixed, values: &[F] as Floats) -> Self as Whole {
        let (len, dimensions) = (values.len(), IxDyn(shape));
        let fits = dimensions.size_checked() == Some(len);
        assert!(fits, "`new` got {len} values for the shape {shape:?}");
        let rule = Linear::new(
            move |x: &Self| x.reshaped(dimensions.slice()),
            move |seed, sum| sum.add(seed.reshaped(&[len])),
        );
        (Self::written(shape, |own| own.copy_from_slice(values)), rule)
    }

    /// A tensor whose elements are all `value`.
    pub fn full(shape: &[usize] as Fixed, value: F as Scalar) -> Self as Whole {
        let dimensions = IxDyn(shape);
        let rule = Linear::new(
            move |x: &Self| x.expanded(dimensions.slice()),
            |seed, sum| sum.add(seed.summed_to(&[])),
        );
        (Self::written(shape, |own| own.fill(value)), rule)
    }

    /// A tensor with no axes, and one element.
    pub fn scalar(value: F as Scalar) -> Self as Whole {
        let rule = Linear::new(Self::clone, |seed, sum| sum.add(seed.clone()));
        (Self::written(&[], |own| own[0] = value), rule)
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
    pub fn to_vec(&self as Whole) -> Vec<F> as Floats {
        let shape = self.array().raw_dim();
        let rule = Linear::new(Self::clone, move |seed, sum| {
            kernels::add(sum.dense(shape.slice()).values_mut(), &seed.flat())
        });
        (self.flat().to_vec(), rule)
    }

    /// The only element.
    pub fn item(&self as Whole) -> F as Scalar {
        let (scalar, rule) = self.reshape_rule("item", &[]);
        (scalar.flat()[0], rule)
    }

    /// The size of each axis.
    pub fn shape(&self as Fixed) -> &[usize] as Discrete<Seq<NoGradient>> {
        (self.array().shape(), ())
    }

    /// The size of one axis.
    pub fn size(&self as Fixed, axis: isize as Fixed) -> usize as Discrete {
        (self.shape()[self.axis("size", axis)], ())
    }

    /// The number of axes.
    pub fn ndim(&self as Fixed) -> usize as Discrete {
        (self.array().ndim(), ())
    }

    /// The number of elements.
    pub fn numel(&self as Fixed) -> usize as Discrete {
        (self.array().len(), ())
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
            self.array().raw_dim().insert_axis(Axis(axis)).slice(),
        )
    }

    /// Removes `axis`, which must have size 1.
    pub fn squeeze(&self as Whole, axis: isize as Fixed) -> Self as Whole {
        let (mut shape, axis) = (self.shape().to_vec(), self.axis("squeeze", axis));
        let is_single = shape.remove(axis) == 1;
        assert!(is_single, "`squeeze` cannot remove axis {axis} of the shape {:?}", self.shape());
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
        let (old, new) = (self.array().raw_dim(), shape.to_vec());
        linear(
            self,
            move |x| x.expanded(&new),
            move |seed, sum| sum.add(seed.summed_to(old.slice())),
        )
    }
}

impl<F: Real> Tensor<F> {
    #[track_caller]
    fn reshape_rule(&self, operation: &str, shape: &[usize]) -> (Self, impl Jacobian<F> + use<F>) {
        let (old, new) = (self.array().raw_dim(), IxDyn(shape));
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
    fn permute_rule(&self, axes: &[isize]) -> (Self, impl Jacobian<F> + use<F>) {
        let (order, shape) = (self.distinct_axes("permute", axes), self.shape());
        assert!(
            order.len() == shape.len(),
            "`permute` needs every axis of the shape {shape:?}, but got {axes:?}"
        );
        let mut inverse: Vec<usize> = (0..order.len()).collect();
        inverse.sort_by_key(|&axis| order[axis]);
        let permuted =
            |x: &Self, order: &[usize]| x.viewed(|view| *view = view.clone().permuted_axes(order));
        linear(
            self,
            move |x| permuted(x, &order),
            move |seed, sum| sum.add(permuted(seed, &inverse)),
        )
    }
}
