//! The evaluator's data. None of it knows the evaluator.

pub mod captures;
pub mod collection;
pub mod outcome;
pub mod regions;
pub mod signature;
pub mod types;
pub mod value;
