//! What lowering keeps track of, each concern in a type of its own.

pub mod captures;
pub mod findings;
pub mod joins;
pub mod marks;
pub mod text_flow;
pub mod text_readers;
