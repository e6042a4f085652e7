//! Expressions other than calls and control flow.

pub mod copier;
pub mod dispatch;
pub mod error;
mod fixed;
pub mod index;
pub mod literals;
pub mod macro_call;
pub mod operator;
pub mod place;
pub mod skipped;
pub mod temporary;
pub mod verbatim;
