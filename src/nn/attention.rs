//! Attention.

use super::{Linear, uniform};
use crate::{Differentiable, Mask, Real, Tensor, detach, differentiate};
use rand::Rng;

/// Multi-head attention of each position to itself and those before it: PyTorch's
/// `MultiheadAttention` with `batch_first` and a causal mask.
#[derive(Clone, Debug, Differentiable)]
#[non_exhaustive]
pub struct CausalSelfAttention<F: Real = f32> {
    /// The projections to queries, keys and values, of shape `[3 * width, width]`.
    pub in_proj_weight: Tensor<F>,
    /// Of shape `[3 * width]`.
    pub in_proj_bias: Tensor<F>,
    /// Mixes the results of the heads.
    pub out_proj: Linear<F>,
    /// The number of heads, which divides the width.
    pub heads: usize,
}

impl<F: Real> CausalSelfAttention<F> {
    /// A layer with random weights and zero biases.
    ///
    /// # Panics
    /// Unless `heads` divides `width`.
    #[track_caller]
    pub fn new(width: usize, heads: usize, rng: &mut impl Rng) -> Self {
        assert!(
            heads > 0 && width.is_multiple_of(heads),
            "a width of {width} cannot be split among {heads} heads"
        );
        let xavier_bound = (6.0 / (4 * width) as f64).sqrt();
        Self {
            in_proj_weight: uniform(&[3 * width, width], xavier_bound, rng),
            in_proj_bias: Tensor::zeros(&[3 * width]),
            out_proj: Linear {
                bias: Tensor::zeros(&[width]),
                ..Linear::new(width, width, rng)
            },
            heads,
        }
    }
}

#[differentiate(second_order)]
impl<F: Real> CausalSelfAttention<F> {
    /// From `[batch, time, width]` to the same shape.
    #[track_caller]
    pub fn forward(&self, x: &Tensor<F>) -> Tensor<F> {
        check_sequences(detach(x));
        let (batch, time, heads) = detach((x.size(0), x.size(1), self.heads));
        let head_width = detach(x.size(2)) / heads;
        let projected = x.linear(&self.in_proj_weight, &self.in_proj_bias);
        let split = projected
            .reshape(&[batch, time, 3, heads, head_width])
            .permute(&[2, 0, 3, 1, 4]);
        let (queries, keys, values) = (split.select(0, 0), split.select(0, 1), split.select(0, 2));

        let future = Mask::from_fn(&[time, time], |index| index[1] > index[0]);
        let scale = F::real_from_f64((head_width as f64).sqrt().recip());
        let scores = (queries * scale).matmul(&keys.transpose(2, 3));
        let weights = scores.masked_fill(&future, F::neg_infinity()).softmax(3);
        let mixed = weights.matmul(&values).transpose(1, 2);
        self.out_proj
            .forward(&mixed.reshape(&[batch, time, heads * head_width]))
    }
}

#[track_caller]
fn check_sequences<F: Real>(x: &Tensor<F>) {
    let shape = x.shape();
    assert!(
        shape.len() == 3,
        "`CausalSelfAttention` needs the shape [batch, time, width], but got {shape:?}"
    );
}
