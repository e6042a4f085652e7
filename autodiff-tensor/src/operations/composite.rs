//! Operations whose derivatives the compiler works out from the primitives.

use crate::Tensor;
use autodiff_macros::differentiate;
use autodiff_runtime::{Real, detach};

#[differentiate(second_order)]
impl<F: Real> Tensor<F> {
    /// Applies `function` to each element, in row-major order.
    pub fn map(&self, function: impl Fn(F) -> F) -> Tensor<F> {
        let mut results: Vec<F> = self.to_vec();
        for value in results.iter_mut() {
            *value = function(*value);
        }
        Tensor::new(self.shape(), &results[..])
    }

    /// The Euclidean norm of all elements. Its derivative at zero is zero.
    pub fn norm(&self) -> F {
        let squares: F = (self * self).sum();
        if squares.is_normal() {
            return squares.sqrt();
        }
        // The squares have overflowed or underflowed.
        let unit: F = largest_magnitude(detach(self));
        let scaled = self / unit;
        let squares: F = (&scaled * &scaled).sum();
        squares.sqrt() * unit
    }

    /// The variances over `axes`, which the result lacks. The divisor is the count minus
    /// `correction`: 1 gives PyTorch's default, and 0 the mean square deviation.
    #[track_caller]
    pub fn var_over(&self, axes: &[isize], correction: usize) -> Tensor<F> {
        let deviations = self - self.mean_keeping("var_over", axes);
        let squares = (&deviations * &deviations).sum_over(axes);
        let divisor: F = degrees_of_freedom(detach(self), detach(&squares), detach(correction));
        squares / divisor
    }

    /// `exp`, scaled to sum to 1 along `axis`, without overflow.
    #[track_caller]
    pub fn softmax(&self, axis: isize) -> Tensor<F> {
        let weights = (self - self.peak("softmax", axis)).exp();
        &weights / weights.sum_keeping(axis)
    }

    /// The logarithm of [`softmax`](Self::softmax), without underflow.
    #[track_caller]
    pub fn log_softmax(&self, axis: isize) -> Tensor<F> {
        let shifted = self - self.peak("log_softmax", axis);
        &shifted - shifted.exp().sum_keeping(axis).ln()
    }

    /// The logarithm of the sum of `exp` along `axis`, which the result lacks, without overflow.
    #[track_caller]
    pub fn logsumexp(&self, axis: isize) -> Tensor<F> {
        let peak = self.peak("logsumexp", axis);
        ((self - &peak).exp().sum_keeping(axis).ln() + peak).squeeze(axis)
    }

    /// Cross-correlates images `[batch, inputs, height, width]`, padded with zeros, with a `weight`
    /// of shape `[outputs, inputs, kernel height, kernel width]`.
    #[track_caller]
    pub fn conv2d(&self, weight: &Tensor<F>, stride: usize, padding: usize) -> Tensor<F> {
        let patches = self.patches("conv2d", self.kernel_size(weight), stride, padding);
        let (batch, outputs): (usize, usize) = (self.size(0), weight.size(0));
        let (rows, columns): (usize, usize) = (patches.size(3), patches.size(4));
        let taps: usize = patches.size(1) * patches.size(2);
        let filters = weight.reshape(&[outputs, taps]);
        let sums = filters.matmul(&patches.reshape(&[batch, taps, rows * columns]));
        sums.reshape(&[batch, outputs, rows, columns])
    }

    /// The maximum of each square window of images `[batch, channels, height, width]`.
    #[track_caller]
    pub fn max_pool2d(&self, size: usize, stride: usize) -> Tensor<F> {
        self.patches("max_pool2d", [size, size], stride, 0)
            .max_over(&[2])
    }

    /// The mean of each square window of images `[batch, channels, height, width]`.
    #[track_caller]
    pub fn avg_pool2d(&self, size: usize, stride: usize) -> Tensor<F> {
        self.patches("avg_pool2d", [size, size], stride, 0)
            .mean_over(&[2])
    }
}

fn degrees_of_freedom<F: Real>(elements: &Tensor<F>, groups: &Tensor<F>, correction: usize) -> F {
    F::real_from_f64((elements.numel() / groups.numel().max(1)).saturating_sub(correction) as f64)
}

/// Or one, where dividing by it would do harm.
fn largest_magnitude<F: Real>(x: &Tensor<F>) -> F {
    let largest = (x.flat().iter()).fold(F::zero(), |largest, value| largest.max(value.abs()));
    match largest.is_zero() || largest.is_infinite() {
        true => F::one(),
        false => largest.max(F::min_positive_value()),
    }
}
