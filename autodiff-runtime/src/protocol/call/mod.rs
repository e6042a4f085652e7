//! The calling convention of siblings.

mod argument;
mod closures;
mod context;
mod element;
mod optional;
mod parameter;
mod pullback;
mod receiver;
pub mod unchecked;

pub use {
    argument::*, closures::*, context::*, element::*, optional::*, parameter::*, pullback::*,
    receiver::*,
};
