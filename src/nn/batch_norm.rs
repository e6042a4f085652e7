//! Batch normalisation.

use crate::{Differentiable, Real, Tensor, detach, differentiate};

/// Standardises each channel of `[batch, channels, ..]`, then scales and shifts it: PyTorch's
/// `BatchNorm1d`, `2d` and `3d`.
///
/// Its two modes are two methods. The one for training changes the running statistics, so a loss
/// that calls it takes `&mut` to the model.
#[derive(Clone, Debug, Differentiable)]
#[non_exhaustive]
pub struct BatchNorm<F: Real = f32> {
    /// Of shape `[channels]`, like the next three.
    pub weight: Tensor<F>,
    /// Added last.
    pub bias: Tensor<F>,
    /// A moving average of the means of the batches.
    #[differentiable(buffer)]
    pub running_mean: Tensor<F>,
    /// A moving average of their unbiased variances.
    #[differentiable(buffer)]
    pub running_var: Tensor<F>,
    /// How many batches those have seen.
    #[differentiable(buffer)]
    pub num_batches_tracked: i64,
    /// The share of each new batch in the moving averages.
    #[differentiable(skip)]
    pub momentum: F,
    /// Added to the variance.
    #[differentiable(skip)]
    pub epsilon: F,
}

impl<F: Real> BatchNorm<F> {
    /// A layer that only standardises, with a momentum of `0.1` and an epsilon of `1e-5`.
    pub fn new(channels: usize) -> Self {
        Self {
            weight: Tensor::ones(&[channels]),
            bias: Tensor::zeros(&[channels]),
            running_mean: Tensor::zeros(&[channels]),
            running_var: Tensor::ones(&[channels]),
            num_batches_tracked: 0,
            momentum: F::real_from_f64(0.1),
            epsilon: F::real_from_f64(1e-5),
        }
    }
}

#[differentiate(second_order)]
impl<F: Real> BatchNorm<F> {
    /// Evaluation mode: standardises by the running statistics, which are constants.
    #[track_caller]
    pub fn forward(&self, x: &Tensor<F>) -> Tensor<F> {
        let shape: [usize; 3] = by_channel(detach(x), detach(&self.weight));
        let centred = x.reshape(&shape) - self.running_mean.unsqueeze(1);
        self.rescale(&centred, &self.running_var).reshape(x.shape())
    }

    /// Training mode: standardises by the statistics of `x`, and moves the running ones towards them.
    ///
    /// # Panics
    /// If a channel has fewer than two values, and so no variance.
    #[track_caller]
    pub fn forward_training(&mut self, x: &Tensor<F>) -> Tensor<F> {
        let shape: [usize; 3] = by_channel(detach(x), detach(&self.weight));
        let correction: F = bessel_correction(detach(x));
        let values = x.reshape(&shape);
        let mean = values.mean_over(&[2]).mean_over(&[0]);
        let centred = values - mean.unsqueeze(1);
        let variance = (&centred * &centred).mean_over(&[2]).mean_over(&[0]);

        let momentum: F = detach(self.momentum);
        let unbiased = detach(&variance) * correction;
        self.running_mean = moved(detach(&self.running_mean), detach(&mean), momentum);
        self.running_var = moved(detach(&self.running_var), &unbiased, momentum);
        self.num_batches_tracked += 1;
        self.rescale(&centred, &variance).reshape(x.shape())
    }

    #[track_caller]
    fn rescale(&self, centred: &Tensor<F>, variance: &Tensor<F>) -> Tensor<F> {
        let scale = &self.weight / (variance + self.epsilon).sqrt();
        centred * scale.unsqueeze(1) + self.bias.unsqueeze(1)
    }
}

/// The shape of `x` with the axes after the channels as one.
#[track_caller]
fn by_channel<F: Real>(x: &Tensor<F>, weight: &Tensor<F>) -> [usize; 3] {
    match (x.shape(), weight.shape()) {
        ([batch, channels, rest @ ..], [own]) if channels == own => {
            [*batch, *channels, rest.iter().product()]
        }
        (x, weight) => panic!("`BatchNorm` cannot combine the shapes {x:?} and {weight:?}"),
    }
}

#[track_caller]
fn bessel_correction<F: Real>(x: &Tensor<F>) -> F {
    let shape = x.shape();
    let count = shape[0] * shape[2..].iter().product::<usize>();
    assert!(
        count > 1,
        "`BatchNorm` needs two values in each channel for training, but got the shape {shape:?}"
    );
    F::real_from_f64(count as f64 / (count - 1) as f64)
}

fn moved<F: Real>(average: &Tensor<F>, latest: &Tensor<F>, momentum: F) -> Tensor<F> {
    average * (F::one() - momentum) + latest * momentum
}
