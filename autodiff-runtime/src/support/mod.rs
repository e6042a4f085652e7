//! The small functions that generated bodies call.

mod builders;
mod checks;
mod closures;
mod fallible;
mod keeper;
mod lanes;
mod numbers;
mod order;
mod shadows;
mod tapes;

pub use alloc::vec::Vec;
pub use core::option::Option::{None, Some};
pub use core::result::Result::{Err, Ok};
pub use {
    builders::*, checks::*, closures::*, fallible::*, keeper::*, lanes::*, numbers::*, order::*,
    shadows::*, tapes::*,
};
