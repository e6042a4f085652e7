//! `num-complex`. A complex number is a pair of floats, and its gradient holds the derivative by each.

mod differentiable;
mod functions;
mod methods;

/// The traits that generated code imports.
pub mod siblings {
    pub use super::methods::{Constructors as _, Functions as _, Methods as _};
}
