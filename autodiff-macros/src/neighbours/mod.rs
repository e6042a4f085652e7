//! What the crate's files seem to declare.
//!
//! This reads text and resolves no names, so an answer is only a hint. It may choose between ways
//! of expanding only where a wrong choice fails to compile. [`own_macro`] is the one exception, and
//! answers only where Rust's rules leave no doubt.

mod files;
mod functions;
mod macros;
mod scan;
mod traits;
mod types;

pub use functions::{is_fallible, is_function, is_in_impl, returns_iterator};
pub use macros::{macro_name, own_macro};
pub use traits::{is_object, is_object_method, trait_method, trait_named};
pub use types::{is_float_field, is_symbol, type_named, underived};
