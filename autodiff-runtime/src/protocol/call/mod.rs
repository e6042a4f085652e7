//! The calling convention of siblings.

mod argument;
mod closures;
mod context;
mod element;
mod parameter;
mod pullback;
mod receiver;
pub mod unchecked;

pub use {
    argument::*, closures::*, context::*, element::*, parameter::*, pullback::*, receiver::*,
};
