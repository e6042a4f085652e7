//! What names and expressions stand for while they are lowered.
//!
//! `scope` and `stream` are one recursive type: a name may stand for a chain, whose closures keep their scopes.

pub mod effects;
pub mod scope;
pub mod stream;
pub mod types;
pub mod value;
