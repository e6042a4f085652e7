//! Shadows: derivative storage that mirrors a value.

#[cfg(feature = "inspect")]
mod collector;
mod compound;
pub(crate) mod fields;
mod flow;
mod keyed;
mod lens;
mod lent;
mod locate;
mod object;
mod project;
mod seq;
mod storage;
mod type_token;
mod view;

#[cfg(feature = "inspect")]
pub use collector::Collector;
pub use compound::Maybe;
pub use flow::{Flow, convert};
pub use keyed::{Keyed, Slot};
pub use lens::{Lens, lens_of};
pub use lent::{AsLent, Lends, LendsPart, LendsWhole, Whole};
pub use locate::{Locate, Position, Span, Unlocated, locate, span_of};
pub use object::ObjectShadow;
pub use view::{
    NoView, ProbeNoReference, ProbeReference, TwinWithoutView, VecView, View, through,
    unless_rivalled,
};
pub use {project::*, seq::*, storage::*, type_token::*};

use crate::protocol::Pair;
use alloc::boxed::Box;
use core::any::Any;
use core::ops::Neg;

/// The tangent or adjoint of some value. Shadows are lazy: zero has no shape.
///
/// A new shadow implements this and [`Tracked`] (a struct's also [`Record`]); `Flow`, `Storage` and `Lend` follow.
pub trait Shadow: Clone + Flow<Self> + Send + Sync + 'static {
    /// Whether it can hold no numbers. `false` is always safe, and breaks the cycle in a recursive type.
    const INERT: bool;
    /// How many lanes a number has; 0 for everything else.
    const LANES: usize = 0;

    fn zero() -> Self;
    fn accumulate(&mut self, other: Self);
    /// Multiplies every number by `by`, with the zero rule. Only `Dual` numbers use its tangent.
    fn scale(&mut self, by: Pair<f64>);

    /// Shows a trace the first lane of each number, at the path that its float has in the value.
    #[cfg(feature = "inspect")]
    fn list_numbers(&mut self, collector: &mut impl crate::protocol::Collector) {
        if !Self::INERT {
            collector.hide();
        }
    }

    /// For arrays and tensors only: exchanges contents with `other`, if that is a `Seq` of the same elements.
    #[inline]
    fn swap_with_seq(&mut self, _other: &mut dyn Any) -> bool {
        false
    }

    /// For numbers only, with `lane < LANES`.
    #[inline]
    fn lane_as_f64(&self, _lane: usize) -> f64 {
        0.0
    }
    /// For numbers only, with `lane < LANES`.
    #[inline]
    fn set_lane_from_f64(&mut self, _lane: usize, _value: f64) {}
}

/// Every shadow but [`NoGradient`], which needs impls of its own that must not overlap with theirs.
pub trait Tracked {}

/// A shadow whose type proves that it holds no numbers.
pub trait InertShadow {}

/// A shadow that the derive has written.
pub trait DerivedShadow {}

/// The shadow of a struct, which stands for its own only variant.
pub trait Record {}

/// The gradient of something that has none, such as an integer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoGradient;

impl InertShadow for NoGradient {}
impl Record for NoGradient {}

impl Shadow for NoGradient {
    const INERT: bool = true;

    #[inline]
    fn zero() -> Self {
        Self
    }
    #[inline]
    fn accumulate(&mut self, _: Self) {}
    #[inline]
    fn scale(&mut self, _: Pair<f64>) {}
}

impl Neg for NoGradient {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        self
    }
}

/// The shadow of a constant, to lend.
#[inline]
pub fn nothing() -> &'static mut NoGradient {
    // Boxing a zero-sized value allocates nothing.
    Box::leak(Box::new(NoGradient))
}
