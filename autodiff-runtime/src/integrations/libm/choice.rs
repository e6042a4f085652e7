//! What a name of `libm`'s means at a call: a function with a twin of its own, `libm`'s, or a plain namesake.

use crate::protocol::{Call, Kind, Lend, NoGradient, NoSweep, Plain, Probe, Pullback, never};
use crate::rules::same_type;

/// Whose twin the name has found.
pub struct OfLibm;
pub struct OfUser;

/// The twins of this module hide this with a constant of their own.
pub trait AnyTwin {
    const __OWNER: OfUser = OfUser;
}

impl<T> AnyTwin for T {}

/// The twin is that of the function which is called.
pub struct Twin;

/// The function is a plain one, so it accepts only arguments that carry no derivative.
pub struct Namesake<const ARITY: usize>;

/// On a probe of the owner, the function that is called, and `libm`'s.
pub trait MeansTwin {
    #[inline(always)]
    fn meaning<const ARITY: usize>(&self) -> Twin {
        Twin
    }
}

impl<Called, Theirs> MeansTwin for Probe<(OfUser, Called, Theirs)> {}
impl<Theirs> MeansTwin for Probe<(OfLibm, &Theirs, &Theirs)> {}

pub trait MeansNamesake {
    #[inline(always)]
    fn meaning<const ARITY: usize>(&self) -> Namesake<ARITY> {
        Namesake
    }
}

impl<T> MeansNamesake for &Probe<T> {}

impl Twin {
    #[inline(always)]
    pub fn is_namesake(self) -> bool {
        false
    }
    #[inline(always)]
    pub fn __reverse<F>(self, sibling: F) -> F {
        sibling
    }
    #[inline(always)]
    pub fn __forward<F>(self, sibling: F) -> F {
        sibling
    }
    #[inline(always)]
    pub fn __second<F>(self, sibling: F) -> F {
        sibling
    }
}

/// Each method drops `libm`'s sibling, whose generic arguments its bound settles, for one that never runs.
macro_rules! namesakes {
    ($($arity:literal: $($A:ident $B:ident $L:ident)*;)*) => {$(
        impl Namesake<$arity> {
            pub fn is_namesake(self) -> bool {
                true
            }

            pub fn __reverse<$($A,)* R, Seed>(
                self, _: impl Sized,
            ) -> fn($($A,)* Call<'_>) -> (R, Pullback<($(same_type!($A, Plain),)*), Seed, NoSweep>) {
                never()
            }

            pub fn __forward<$($A, $B, $L: Lend<Plain> + ?Sized,)* R, Tangent, K: Kind, Dropped>(
                self, _: impl FnOnce($($B,)* Call<'static, K>, ($(same_type!($A, &'static mut NoGradient),)*)) -> Dropped,
            ) -> fn($($A,)* Call<'_, K>, ($(&mut $L,)*)) -> (R, Tangent) {
                never()
            }

            pub fn __second<$($A, $B, $L: Lend<Plain> + ?Sized,)* R, Tangent, Seed, Dropped>(
                self, _: impl FnOnce($($B,)* Call<'static>, ($(same_type!($A, &'static mut NoGradient),)*)) -> Dropped,
            ) -> fn($($A,)* Call<'_>, ($(&mut $L,)*)) -> (R, Tangent, Pullback<($(same_type!($A, Plain),)*), Seed, NoSweep>) {
                never()
            }
        }
    )*};
}
namesakes! {
    1: A0 B0 L0;
    2: A0 B0 L0 A1 B1 L1;
    3: A0 B0 L0 A1 B1 L1 A2 B2 L2;
}
