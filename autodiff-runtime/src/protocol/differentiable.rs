//! The types that have gradients.

use crate::protocol::{Kind, Leaves, Real, Shadow, for_each_leaf};
use alloc::boxed::Box;

/// A type that has a gradient. Derive it for your own structs and enums.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Differentiable`",
    note = "add `#[derive(Differentiable)]` to the type, or leave the value out: a parameter with `wrt(..)`, a field with `#[differentiable(skip)]`, a whole method with `#[differentiate(skip)]`"
)]
pub trait Differentiable: Leaves {
    /// One derivative for each float in `Self`, in the same arrangement.
    type Gradient: Clone + Leaves;

    #[doc(hidden)]
    type Shadow<K: Kind>: Shadow;

    /// A gradient of zeros in the shape of `self`.
    fn zero_gradient(&self) -> Self::Gradient;

    /// Adds `scale * gradient` to `self`: a descent step when `scale` is negative.
    ///
    /// # Panics
    /// If the shapes differ, or a float lies behind a shared reference.
    fn add_scaled(&mut self, gradient: &Self::Gradient, scale: impl Real);

    /// A copy for `check` to move, which asks `Clone` only of the parts.
    #[doc(hidden)]
    fn copy_by_parts(&self) -> Option<Box<Self>> {
        None
    }

    /// Overwrites one lane of the shadow with the gradient.
    #[doc(hidden)]
    fn write_lane<K: Kind>(gradient: &Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize);

    /// Adds one lane of the shadow to the gradient, which already has the value's shape.
    #[doc(hidden)]
    fn read_lane<K: Kind>(gradient: &mut Self::Gradient, shadow: &mut Self::Shadow<K>, lane: usize);
}

/// The gradient of a `T`.
pub type Gradient<T> = <T as Differentiable>::Gradient;

/// The shadow of a `T`, of the kind `K`.
pub type ShadowOf<T, K> = <T as Differentiable>::Shadow<K>;

/// A gradient of zeros in the shape of `value`: a buffer for `grad_into`.
#[inline]
pub fn zero_gradient<T: Differentiable + ?Sized>(value: &T) -> Gradient<T> {
    value.zero_gradient()
}

/// Returns `value`; in a `#[differentiate]` function, no gradient flows through it.
#[inline]
pub fn detach<T>(value: T) -> T {
    value
}

/// A shadow that holds `gradient` in its first lane.
#[inline]
pub fn shadow_of<X: Differentiable + ?Sized, K: Kind>(gradient: &X::Gradient) -> X::Shadow<K> {
    let mut shadow = Shadow::zero();
    X::write_lane::<K>(gradient, &mut shadow, 0);
    shadow
}

/// One lane of `shadow`, added to `zero`, which gives the shape.
#[inline]
pub fn gradient_in<X: Differentiable + ?Sized, K: Kind>(
    mut zero: X::Gradient,
    shadow: &mut X::Shadow<K>,
    lane: usize,
) -> X::Gradient {
    X::read_lane::<K>(&mut zero, shadow, lane);
    zero
}

/// Whether any lane of `shadow` holds something, where `zero` gives the shape.
pub fn is_nonzero<X: Differentiable + ?Sized, K: Kind>(
    zero: &X::Gradient,
    shadow: &mut X::Shadow<K>,
) -> bool {
    let mut found = false;
    for lane in 0..K::LANES {
        for_each_leaf(&gradient_in::<X, K>(zero.clone(), shadow, lane), |leaf| {
            found |= leaf != 0.0
        });
    }
    found
}

/// A type that is known to hold no derivative. Its impls and the other cases are with the guards.
#[diagnostic::on_unimplemented(
    message = "a differentiated value is passed to a function that has no derivative: add #[differentiate] to it, give it a #[derivative] rule, or `detach` the value",
    label = "the derivative would be lost here"
)]
pub trait Inert<Case = ()> {}

/// The bound that siblings add to a user's `T: Float`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be differentiated as a float: use `f32` or `f64`"
)]
pub trait RealFor<K: Kind>:
    Real + Differentiable<Shadow<K> = K::Of<Self>, Gradient = Self>
{
}

impl<K: Kind> RealFor<K> for f32 {}
impl<K: Kind> RealFor<K> for f64 {}
