//! Floats and integers under one description, and each binary operator as a linear map of their shadows.

use crate::protocol::op::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Rem, RemAssign, Sub, SubAssign,
};
use crate::protocol::{Kind, NoGradient, Pair, Real, Shadow, chain};
use crate::rules::{self, Ratio, Reciprocal, Scaled, Smooth};
use core::ops;
use num_traits::NumOps;

/// What the shadow of a primitive can do, with partial derivatives of type `P`.
pub trait Linear<P>: Shadow + Copy + Scaled<P> + ops::Neg<Output = Self> {}

impl<P, N: Shadow + Copy + Scaled<P> + ops::Neg<Output = N>> Linear<P> for N {}

/// A float or an integer. Two blanket impls of an operator would overlap, so an integer poses
/// as a float whose shadow is `NoGradient`, and the optimiser removes the arithmetic.
pub trait Primitive: Copy + NumOps + 'static {
    type Float: Real;
    type Number<K: Kind>: Linear<Self::Float>;
    type DualNumber: Linear<Pair<Self::Float>>;

    fn as_float(self) -> Self::Float;
}

impl<F: Real> Primitive for F {
    type Float = F;
    type Number<K: Kind> = K::Of<F>;
    type DualNumber = Pair<F>;

    #[inline]
    fn as_float(self) -> F {
        self
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Primitive for $integer {
            type Float = f32;
            type Number<K: Kind> = NoGradient;
            type DualNumber = NoGradient;

            #[inline]
            fn as_float(self) -> f32 { 0.0 }
        }
    )*};
}
integers!(
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize
);

pub trait Binary: 'static {
    /// What the derivative needs to know about the operands.
    type Saved<P: Smooth + 'static>: Copy + 'static;

    fn apply<T: Primitive>(left: T, right: T) -> T;
    fn save<P: Smooth + 'static>(left: P, right: P, result: P) -> Self::Saved<P>;
    /// Multiplies each shadow by the partial derivative on its side.
    fn scale<P: Smooth + 'static, N: Linear<P>>(saved: Self::Saved<P>, left: N, right: N)
    -> (N, N);
}

pub trait Assign {
    type Operator: Binary;
}

macro_rules! binary {
    ($Marker:ident $Assign:ident $operator:tt, $Saved:ty, |$a:tt, $b:tt, $y:tt| $save:expr, |$saved:pat_param, $left:ident, $right:ident| $scale:expr) => {
        impl Binary for $Marker {
            type Saved<P: Smooth + 'static> = $Saved;

            #[inline]
            #[track_caller]
            fn apply<T: Primitive>(left: T, right: T) -> T { left $operator right }
            #[inline]
            fn save<P: Smooth + 'static>($a: P, $b: P, $y: P) -> Self::Saved<P> { $save }
            #[inline]
            fn scale<P: Smooth + 'static, N: Linear<P>>($saved: Self::Saved<P>, $left: N, $right: N) -> (N, N) { $scale }
        }

        impl Assign for $Assign {
            type Operator = $Marker;
        }
    };
    ($Marker:ident $Assign:ident $operator:tt, $Saved:ty, $rule:path) => {
        binary!($Marker $Assign $operator, $Saved, |a, b, y| $rule(a, b, y), |partials, left, right| (chain(left, partials.0), chain(right, partials.1)));
    };
}

// Sums save nothing, so that a loop of them needs no tape.
binary!(Add AddAssign +, (), |_, _, _| (), |(), left, right| (left, right));
binary!(Sub SubAssign -, (), |_, _, _| (), |(), left, right| (left, -right));
binary!(Mul MulAssign *, (P, P), rules::mul);
binary!(Div DivAssign /, (Reciprocal<P>, Ratio<P>), rules::div);
binary!(Rem RemAssign %, (P, P), rules::rem);
