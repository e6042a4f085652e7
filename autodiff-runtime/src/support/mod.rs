//! The small functions that generated bodies call.

mod builders;
mod checks;
mod fallible;
mod lanes;
mod numbers;
mod order;
mod sweeps;

pub use alloc::vec::Vec;
pub use core::option::Option::{None, Some};
pub use core::result::Result::{Err, Ok};
pub use {builders::*, checks::*, fallible::*, lanes::*, numbers::*, order::*, sweeps::*};
