//! The floating-point types that carry derivatives.

use core::fmt::Debug;
use num_traits::{Float, NumAssignOps};

/// `f32` or `f64`. Not for other types to implement.
// Generated code adds this bound to users' type parameters, so no item here may have an everyday name.
pub trait Real: Float + NumAssignOps + Default + Debug + Send + Sync + 'static {
    #[doc(hidden)]
    fn real_from_f64(value: f64) -> Self;
    /// For a derivative that was taken with a seed of one. If the real seed is out of range, so was that derivative,
    /// and the zero rule must not hide it.
    #[doc(hidden)]
    #[inline]
    fn real_factor(seed: f64) -> Self {
        let factor = Self::real_from_f64(seed);
        assert!(
            size_of::<Self>() == 8 || factor.is_finite() || !seed.is_finite(),
            "#[differentiate] would lose a derivative here: a sum in `f64` is too small for the `f32`s that it depends on, so convert those before the loop"
        );
        match size_of::<Self>() < 8 && factor.is_zero() && seed != 0.0 {
            true => (Self::min_positive_value() * Self::epsilon()).copysign(factor),
            false => factor,
        }
    }
    #[doc(hidden)]
    fn real_to_f64(self) -> f64;
    #[doc(hidden)]
    fn real_midpoint(self, other: Self) -> Self;
    #[doc(hidden)]
    fn real_next_up(self) -> Self;
}

macro_rules! reals {
    ($($float:ty),*) => {$(
        impl Real for $float {
            #[inline]
            fn real_from_f64(value: f64) -> Self { value as Self }
            #[inline]
            fn real_to_f64(self) -> f64 { self.into() }
            #[inline]
            fn real_midpoint(self, other: Self) -> Self { self.midpoint(other) }
            #[inline]
            fn real_next_up(self) -> Self { self.next_up() }
        }
    )*};
}
reals!(f32, f64);
