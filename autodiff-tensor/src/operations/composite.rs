//! Operations whose derivatives the compiler works out from the primitives.

use crate::Tensor;
use autodiff_macros::differentiate;
use autodiff_runtime::{Real, detach};
use std::f64::consts::{FRAC_2_SQRT_PI, SQRT_2};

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

    /// The approximation of [`gelu`](Self::gelu) by `tanh`, which GPT-2 was trained with.
    pub fn gelu_tanh(&self) -> Tensor<F> {
        // `(1 + tanh(u)) / 2` is `sigmoid(2 u)`, which does not cancel in the left tail.
        let linear: F = F::real_from_f64(SQRT_2 * FRAC_2_SQRT_PI);
        let cubic: F = F::real_from_f64(SQRT_2 * FRAC_2_SQRT_PI * 0.044715);
        self * (self * (self * self * cubic + linear)).sigmoid()
    }

    /// The maximum of each square window of images `[batch, channels, height, width]`.
    #[track_caller]
    pub fn max_pool2d(&self, size: usize, stride: usize) -> Tensor<F> {
        self.max_pool2d_padded(size, stride, 0)
    }

    /// The mean of each square window of images `[batch, channels, height, width]`.
    #[track_caller]
    pub fn avg_pool2d(&self, size: usize, stride: usize) -> Tensor<F> {
        self.avg_pool2d_padded(size, stride, 0)
    }

    /// [`max_pool2d`](Self::max_pool2d) with windows that reach up to `padding` beyond each edge, which
    /// is at most half their size.
    #[track_caller]
    pub fn max_pool2d_padded(&self, size: usize, stride: usize, padding: usize) -> Tensor<F> {
        self.window_maxima(size, [stride, padding])
    }

    /// [`avg_pool2d`](Self::avg_pool2d) with `padding` zeros on each side, at most half the size of a
    /// window. They count in the means, as they do by default in PyTorch.
    #[track_caller]
    pub fn avg_pool2d_padded(&self, size: usize, stride: usize, padding: usize) -> Tensor<F> {
        self.patches(size, [stride, padding]).mean_over(&[2])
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
