//! The rules that the crates share.

mod elementwise;
mod moves;
mod product;
mod reductions;

pub(crate) use crate::rules::constant;
pub use elementwise::*;
pub use moves::*;
pub use product::*;
pub use reductions::*;

use crate::rules::Smooth;

#[inline]
pub fn is_zero<X: Smooth>(x: X) -> bool {
    x.value() == X::Float::default()
}
