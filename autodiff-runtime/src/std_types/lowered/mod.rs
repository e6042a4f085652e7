//! What is left of std's methods where the macro writes them out as loops and branches.

mod ahead;
mod builders;
mod fallible;
mod keys;
mod numbers;
mod order;
mod zip;

pub use {ahead::*, builders::*, fallible::*, keys::*, numbers::*, order::*, zip::*};
