//! Layers and losses for neural networks, with PyTorch's parameter names, layouts and initialisation.
//!
//! A layer is a plain struct of [`Tensor`](crate::Tensor)s, and its `forward` an ordinary
//! `#[differentiate(second_order)]` method: your own layers are written the same way.

mod attention;
mod batch_norm;
mod convolution;
mod layers;
mod losses;
mod random;

pub use attention::CausalSelfAttention;
pub use autodiff_tensor::ConvOptions;
pub use batch_norm::BatchNorm;
pub use convolution::Convolution;
pub use layers::{Activation, Conv2d, Embedding, LayerNorm, Linear, Mlp};
pub use losses::{binary_cross_entropy_with_logits, cross_entropy, cross_entropy_ignoring, mse};
/// The version of `rand` whose generators the layers accept.
pub use rand;
pub use random::{dropout, normal, uniform};
