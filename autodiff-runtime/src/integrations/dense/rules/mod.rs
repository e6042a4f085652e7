//! The rules that the crates share.

mod elementwise;
mod moves;
mod product;
mod reductions;

pub use elementwise::*;
pub use moves::*;
pub use product::*;
pub use reductions::*;

use crate::Real;
use crate::rules::Smooth;

#[inline]
pub fn constant<X: Smooth>(value: f64) -> X {
    X::from_value(Real::real_from_f64(value))
}

#[inline]
pub fn is_zero<X: Smooth>(x: X) -> bool {
    x.value() == X::Float::default()
}
