//! What a name, a path, a method or an operator stands for.

pub mod bounds;
pub mod function;
pub mod operators;
pub mod path;
pub mod resolve;
pub mod rivals;
pub mod traits;
