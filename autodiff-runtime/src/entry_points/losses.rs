//! Results that have a gradient, unless they are failures.

use crate::protocol::{Differentiable, Kind, Real, edit_leaves, leaf_count, shadow_of};

#[diagnostic::on_unimplemented(
    message = "this needs a function with a scalar result, but it returns `{Self}`",
    label = "the result is not a scalar, nor an `Option` or a `Result` of one",
    note = "use `vjp` to pull back a cotangent of the result, or `jacobian` for all derivatives"
)]
pub trait Loss {
    type Value;
    /// `X` in the place of the value.
    type With<X>;

    fn with<X>(self, replace: impl FnOnce(Self::Value) -> X) -> Self::With<X>;
}

#[diagnostic::do_not_recommend]
impl<F: Real> Loss for F {
    type Value = F;
    type With<X> = X;

    #[inline]
    fn with<X>(self, replace: impl FnOnce(F) -> X) -> X {
        replace(self)
    }
}

#[diagnostic::do_not_recommend]
impl<F: Real> Loss for Option<F> {
    type Value = F;
    type With<X> = Option<X>;

    #[inline]
    fn with<X>(self, replace: impl FnOnce(F) -> X) -> Option<X> {
        self.map(replace)
    }
}

#[diagnostic::do_not_recommend]
impl<F: Real, E> Loss for Result<F, E> {
    type Value = F;
    type With<X> = Result<X, E>;

    #[inline]
    fn with<X>(self, replace: impl FnOnce(F) -> X) -> Result<X, E> {
        self.map(replace)
    }
}

/// The adjoint that a loss with this zero gradient starts from, unless it is a failure.
#[inline]
pub fn seed<R: Differentiable + ?Sized, K: Kind>(mut zero: R::Gradient) -> Option<R::Shadow<K>> {
    edit_leaves(&mut zero, |_, _| 1.0);
    (leaf_count(&zero) > 0).then(|| shadow_of::<R, K>(&zero))
}
