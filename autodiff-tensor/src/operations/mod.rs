//! The methods and operators of tensors.

mod composite;
mod elementwise;
mod indexing;
mod mask;
mod operand;
mod operators;
mod product;
mod reduce;
mod views;
mod window;

pub use mask::Mask;
pub use operand::Operand;
