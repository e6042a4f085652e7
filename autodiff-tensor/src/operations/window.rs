//! The primitives behind pooling.

use crate::Tensor;
use crate::array::pooling::Pooling;
use crate::derivatives::form::{Fixed, Whole};
use crate::derivatives::primitive::{Jacobian, primitives};
use crate::derivatives::shadow::Lane;
use autodiff_runtime::Real;

primitives! {
    /// From `[batch, channels, height, width]` to `[batch, channels, window's elements, rows, columns]`.
    /// `steps` are the stride and the padding.
    pub(crate) fn patches(&self as Whole, size: usize as Fixed, steps: [usize; 2] as Fixed) -> Self as Whole {
        let pooling = Pooling::new("avg_pool2d", self.shape(), size, steps);
        (pooling.patches(&self.flat()), Patches(pooling))
    }

    /// The maxima of those patches, which are too large to be worth writing down.
    pub(crate) fn window_maxima(&self as Whole, size: usize as Fixed, steps: [usize; 2] as Fixed) -> Self as Whole {
        let (pooling, images) = (Pooling::new("max_pool2d", self.shape(), size, steps), self.contiguous());
        let maxima = pooling.maxima(&images.flat());
        (maxima.clone(), Maxima { pooling, images, maxima })
    }
}

struct Patches(Pooling);

impl<F: Real> Jacobian<F> for Patches {
    fn push(&self, _: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        sum.add(self.0.patches(&tangent.flat()));
    }

    fn pull(&self, _: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        let sums = sum.dense(self.0.image_shape()).values_mut();
        self.0.add_patches(&seed.flat(), sums);
    }
}

struct Maxima<F> {
    pooling: Pooling,
    images: Tensor<F>,
    maxima: Tensor<F>,
}

impl<F: Real> Jacobian<F> for Maxima<F> {
    fn push(&self, _: usize, tangent: &Tensor<F>, sum: &mut Lane<F>) {
        let at: [&[F]; 2] = [&self.images.flat(), &self.maxima.flat()];
        sum.add(self.pooling.maxima_tangent(at, &tangent.flat()));
    }

    fn pull(&self, _: usize, seed: &Tensor<F>, sum: &mut Lane<F>) {
        let at: [&[F]; 2] = [&self.images.flat(), &self.maxima.flat()];
        let sums = sum.dense(self.images.shape()).values_mut();
        self.pooling.add_maxima_adjoint(at, &seed.flat(), sums);
    }
}
