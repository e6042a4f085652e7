//! A tensor's gradient is a tensor of the same shape.

use crate::Tensor;
use crate::array::layout;
use crate::derivatives::shadow::{Lane, TensorShadow};
use autodiff_runtime::{Differentiable, Kind, Leaves, Real, Visitor};

impl<F: Real> Differentiable for Tensor<F> {
    type Gradient = Self;
    type Shadow<K: Kind> = TensorShadow<F, K>;

    fn zero_gradient(&self) -> Self {
        Self::shared_zeros(self.shape())
    }

    fn copy_by_parts(&self) -> Option<Box<Self>> {
        Some(Box::new(self.clone()))
    }

    #[track_caller]
    fn add_scaled(&mut self, gradient: &Self, scale: impl Real) {
        if self.shape() != gradient.shape() {
            layout::mismatch("add_scaled", self.shape(), gradient.shape());
        }
        let scale = F::real_from_f64(scale.real_to_f64());
        for (value, &slope) in self.values_mut().iter_mut().zip(&*gradient.flat()) {
            *value += slope * scale;
        }
    }

    fn write_lane<K: Kind>(gradient: &Self, shadow: &mut TensorShadow<F, K>, lane: usize) {
        *shadow.lane(lane, gradient.shape()) = Lane::Dense(gradient.clone());
    }

    fn read_lane<K: Kind>(gradient: &mut Self, shadow: &mut TensorShadow<F, K>, lane: usize) {
        if let Some(term) = shadow.lane(lane, gradient.shape()).get() {
            gradient.add_in_place(term);
        }
    }
}

impl<F: Real> Leaves for Tensor<F> {
    fn visit_leaves(&self, visitor: &mut impl Visitor) {
        visitor.tensor(self.shape(), &self.flat());
    }

    fn visit_leaves_mut(&mut self, visitor: &mut impl Visitor) {
        visitor.slice_mut(self.values_mut());
    }
}
