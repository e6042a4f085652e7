//! Questions that syntax answers alone, whatever is in scope.

pub mod aliases;
pub mod cells;
pub mod errors;
pub mod forms;
pub mod hygiene;
pub mod macros;
pub mod paths;
pub mod patterns;
pub mod reaching;
pub mod refusal;
pub mod uses;
