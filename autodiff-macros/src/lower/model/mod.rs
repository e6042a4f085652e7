//! What names and expressions stand for while they are lowered.

pub mod effects;
pub mod scope;
pub mod stream;
pub mod types;
pub mod value;
