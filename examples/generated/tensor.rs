use differentiate::prelude::*;

/// Each operation on tensors is one call of its rule.
#[differentiate(wrt(w))]
pub fn activity(w: &Tensor<f32>, x: &Tensor<f32>) -> f32 {
    let hidden = x.matmul(w).tanh();
    hidden.mean()
}
