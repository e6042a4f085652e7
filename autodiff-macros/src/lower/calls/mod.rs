//! Calls of siblings, and closures.

pub mod argument;
mod builders;
pub mod call;
pub mod captures;
pub mod closure;
pub mod conversion;
pub mod pointers;
