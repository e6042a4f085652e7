//! The functions, methods and macros of other crates that are lowered in place.

pub mod arrays;
pub mod conversions;
pub mod functions;
pub mod maps;
pub mod methods;
pub mod template;
