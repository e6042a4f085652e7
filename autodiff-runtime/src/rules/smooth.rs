//! The arithmetic that rules are written in. On a `Pair` it differentiates itself, by the same rules.

use crate::protocol::{Pair, Real, chain};
use crate::rules::{self, activations::Activations};
use core::ops::{Add, Div, Mul, Neg, Sub};
use num_traits::Float;

macro_rules! smooth {
    ($($owner:ident::$name:ident($($other:ident: $index:tt)? $(; $n:ident: $N:ty)?)),* $(,)?) => {
        /// A float, or a float with its tangent.
        pub trait Smooth: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self> {
            type Float: Real;

            fn from_value(value: Self::Float) -> Self;
            fn value(self) -> Self::Float;
            fn times(self, other: Self) -> Self;
            $(fn $name(self $(, $other: Self)? $(, $n: $N)?) -> Self;)*
        }

        impl<F: Real> Smooth for F {
            type Float = F;

            #[inline]
            fn from_value(value: F) -> F { value }
            #[inline]
            fn value(self) -> F { self }
            #[inline]
            fn times(self, other: F) -> F { chain(self, other) }
            $(
                #[inline]
                fn $name(self $(, $other: F)? $(, $n: $N)?) -> F { $owner::$name(self $(, $other)? $(, $n)?) }
            )*
        }

        impl<F: Real> Smooth for Pair<F> {
            type Float = F;

            #[inline]
            fn from_value(value: F) -> Self { Pair::new(value, F::default()) }
            #[inline]
            fn value(self) -> F { self.value }
            #[inline]
            fn times(self, other: Self) -> Self { chain(self, other) }
            $(
                #[inline]
                fn $name(self $(, $other: Self)? $(, $n: $N)?) -> Self {
                    let y = $owner::$name(self.value $(, $other.value)? $(, $n)?);
                    let partials = rules::$name(self.value, $($other.value,)? $($n,)? y);
                    Pair::new(y, chain(self.tangent, partials.0) $(+ chain($other.tangent, partials.$index))?)
                }
            )*
        }
    };
}

smooth! {
    Float::recip(), Float::sqrt(), Float::exp(), Float::ln(),
    Float::sin(), Float::cos(), Float::sinh(), Float::cosh(),
    Float::hypot(other: 1), Float::powf(exponent: 1), Float::powi(; n: i32),
    Activations::sigmoid(),
}

impl<F: Real> Div for Pair<F> {
    type Output = Self;

    #[inline]
    fn div(self, other: Self) -> Self {
        let y = self.value / other.value;
        let (by_self, by_other) = rules::div(self.value, other.value, y);
        Pair::new(
            y,
            chain(self.tangent, by_self) + chain(other.tangent, by_other),
        )
    }
}

#[inline]
pub fn constant<X: Smooth>(value: f64) -> X {
    X::from_value(Real::real_from_f64(value))
}

#[inline]
pub(super) fn zero<X: Smooth>() -> X {
    constant(0.0)
}

#[inline]
pub(super) fn one<X: Smooth>() -> X {
    constant(1.0)
}
