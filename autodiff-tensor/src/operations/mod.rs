//! The methods and operators of tensors.

mod composite;
mod convolution;
mod cross_entropy;
mod elementwise;
mod gelu;
mod indexing;
mod mask;
mod operand;
mod operators;
mod product;
mod reduce;
mod views;
mod window;

pub use convolution::ConvOptions;
pub use mask::Mask;
pub use operand::Operand;
