//! The derivative of every scalar operation, written once for all modes. The rows for methods are in
//! `autodiff_facts::float_methods!`, where the compilers read them too.
//!
//! `rules::NAME(arguments.., y)`, where `y` is the operation's result, gives one partial derivative per
//! float argument. On [`Pair`](crate::protocol::Pair)s the same line gives their tangents too: the second derivatives.
//! A row `as Ratio` or `as Reciprocal` leaves a division to [`chain`](crate::protocol::chain).

#[deny(missing_docs)]
pub(crate) mod activations;
pub mod arrays;
pub mod elementary;
pub mod elimination;
pub(crate) mod float_methods;
mod more_methods;
mod operators;
mod slopes;
mod smooth;

pub use crate::protocol::{Ratio, Reciprocal, Scaled};
pub use more_methods::MoreMethods;
pub use slopes::Slopes;
pub use smooth::{Smooth, constant};

use core::f64::consts::{LN_2, LN_10, PI};
use slopes::undivided;
use smooth::{one, zero};

macro_rules! same_type {
    ($_argument:ident, $type:ty) => {
        $type
    };
}
pub(crate) use same_type;

/// The type of a row's partial derivatives, for numbers of type `$X`.
macro_rules! slope_type {
    ($X:ty, []) => { $X };
    ($X:ty, [$Slope:ident]) => { $crate::rules::$Slope<$X> };
}
pub(crate) use slope_type;

/// A tuple with one `$type` for each argument.
macro_rules! one_each {
    ($($argument:ident)+: $type:ty) => { ($($crate::rules::same_type!($argument, $type),)+) };
}
pub(crate) use one_each;

macro_rules! rules {
    ($($name:ident($($x:ident),+ $(; $n:ident: $N:ty)?) -> $y:tt $(as $Slope:ident)? => $($partial:expr),+;)*) => {$(
        #[inline]
        #[allow(unused_variables, reason = "every rule is given every argument")]
        pub fn $name<X: Smooth>($($x: X,)+ $($n: $N,)? $y: X) -> one_each!($($x)+: slope_type!(X, [$($Slope)?])) {
            ($($partial,)+)
        }
    )*};
}

/// Rules that are also methods of floats, and so have siblings.
macro_rules! method_rules {
    ($($(#[$_mark:ident])* $name:ident($x:ident $(, $other:ident)* $(; $n:ident: $N:ty)?) -> $y:tt $(as $Slope:ident)? => $($partial:expr),+;)*) => {
        rules! { $($name($x $(, $other)* $(; $n: $N)?) -> $y $(as $Slope)? => $($partial),+;)* }

        // In a module of their own, where the methods of `Smooth` do not compete with those of `Float`.
        pub(crate) mod siblings {
            use super::more_methods::MoreMethods;
            use crate::rules::activations::Activations;
            use crate::protocol::Real;
            use crate::rules::float_methods::names::*;

            pub trait FloatSiblings: Real {
                $(float_siblings!([_ $name] Self::$name, super::$name, Self: (self $(, $other)* $(; $n: $N)?) [$($Slope)?]);)*
            }

            impl<F: Real> FloatSiblings for F {}
        }

        /// Calls `$each!` with the signature of every method that has a rule.
        #[doc(hidden)]
        #[macro_export]
        macro_rules! for_each_float_method {
            ($each:ident) => { $($each!($name($x $(, $other)* $(; $n: $N)?));)* };
        }
    };
}

rules! {
    add(a, b) -> _ => one(), one();
    sub(a, b) -> _ => one(), -one::<X>();
    mul(a, b) -> _ => b, a;
    rem(a, b) -> y => one(), -whole_quotient(a, b, y);
    neg(x) -> _ => -one::<X>();
    // `powi`, where `n` is known not to be negative.
    natural_power(x; n: i32) -> _ => constant::<X>(n.into()).times(x.powi(n - 1));
}

#[inline]
pub fn div<X: Smooth>(_a: X, b: X, y: X) -> (Reciprocal<X>, Ratio<X>) {
    (Reciprocal(b), Ratio(-y, b))
}

autodiff_facts::float_methods!(method_rules);

#[inline]
fn below<X: Smooth>(a: X, b: X) -> bool {
    a.value() < b.value()
}

#[inline]
fn step<X: Smooth>(on: bool) -> X {
    if on { one() } else { zero() }
}

/// Like `signum`, but 0 at 0.
#[inline]
fn sign<X: Smooth>(x: X) -> X {
    step::<X>(below(zero(), x)) - step(below(x, zero()))
}

/// How much of the maximum or minimum `y` is owed to `own`: half at a tie.
#[inline]
fn share<X: Smooth>(own: X, other: X, y: X) -> X {
    if own.value() == other.value() {
        constant(0.5)
    } else {
        step(own.value() == y.value())
    }
}

/// `p x^(p - 1)`, given `y = x^p`. A quotient is far cheaper than a power, and as exact if nothing has underflowed or overflowed.
#[inline]
fn slope_of_power<X: Smooth>(x: X, p: X, y: X) -> Ratio<X> {
    let is_ordinary = |number: X| num_traits::Float::is_normal(number.value());
    // The quotient's own derivative would cancel badly where `p` is near one.
    let is_first_order = size_of::<X>() == size_of::<X::Float>();
    if below(p, zero()) && is_ordinary(y) {
        Ratio(p.times(y), x)
    } else if is_first_order && is_ordinary(x) && is_ordinary(y) {
        undivided(p.times(y / x))
    } else {
        undivided(p.times(x.powf(p - one())))
    }
}

/// `sigmoid(x)`. Its own slope is taken from the tail that tends to zero, where nothing cancels.
#[inline]
fn logistic<X: Smooth>(x: X) -> X {
    if below(zero(), x) {
        one::<X>() - (-x).sigmoid()
    } else {
        x.sigmoid()
    }
}

/// The integer `q` in `a = q * b + remainder`.
#[inline]
fn whole_quotient<X: Smooth>(a: X, b: X, remainder: X) -> X {
    X::from_value(num_traits::Float::round(((a - remainder) / b).value()))
}

/// `side / hypotenuse`, and 0 at the origin.
#[inline]
fn cosine<X: Smooth>(side: X, hypotenuse: X) -> X {
    if hypotenuse.value() == X::Float::default() {
        zero()
    } else {
        side / hypotenuse
    }
}

/// `a / (a² + b²)` without overflow in the squares, and 0 at the origin.
#[inline]
fn over_squared_norm<X: Smooth>(a: X, b: X) -> Ratio<X> {
    let norm = a.hypot(b);
    Ratio(cosine(a, norm), norm)
}

/// `1 / (1 + x²)` without overflow in the square.
#[inline]
fn over_one_plus_square<X: Smooth>(x: X) -> Ratio<X> {
    if below(one(), x * x) {
        Ratio(x.recip(), x + x.recip())
    } else {
        Ratio(one(), x.times(x) + one())
    }
}

/// `1 / root`, and 0 at the end of the domain. An argument can only touch that end and turn back, which makes a kink.
#[inline]
fn off_pole<X: Smooth>(root: X) -> X {
    cosine(one(), root)
}

/// Factored, to stay accurate near 1.
#[inline]
fn one_minus_square<X: Smooth>(x: X) -> X {
    (one::<X>() - x) * (one::<X>() + x)
}
