//! A tensor's gradient and shadow, and the siblings that follow from a primitive's Jacobian.

mod differentiable;
mod elements;
pub mod form;
pub mod primitive;
pub mod shadow;
