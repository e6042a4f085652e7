//! Writes the IR. It is given values, and never lowers an expression.

pub mod code;
pub mod confirm;
pub mod copies;
pub mod flows;
pub mod names;
pub mod pointers;
pub mod scalar;
pub mod std_copies;
