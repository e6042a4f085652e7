//! The functions, methods and macros of other crates that are lowered in place.

pub mod arrays;
pub mod functions;
pub mod methods;
pub mod template;
