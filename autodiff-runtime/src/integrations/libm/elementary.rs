//! The functions that std has too. They share its rules, and so its edge values.

use super::of_libm;
use crate::protocol::{Erased, NoGradient, Shadow, Sweep, Value};
use crate::rules::float_methods::{SinCosPullback, SinCosSiblings, names::*};
use crate::rules::{self, Smooth, constant};

/// The function, and its twin.
macro_rules! declare {
    ($name:ident) => {
        pub use libm::$name;

        #[allow(non_camel_case_types, reason = "a twin has its function's name")]
        pub enum $name {}

        of_libm!($name);
    };
}

macro_rules! twins {
    ($($name:ident $parameters:tt $(as $Slope:ident)? = $rule:path;)*) => { pastey::paste! {$(
        twins!(@one f64, $name $parameters [$($Slope)?] $rule);
        twins!(@one f32, [<$name f>] $parameters [$($Slope)?] $rule);
    )*}};
    (@one $F:ty, $name:ident ($($x:ident),+ $(; $n:ident)?) $slope:tt $rule:path) => {
        declare!($name);

        impl $name {
            float_siblings!(pub [] $name, $rule, $F: ($($x),+ $(; $n: i32)?) $slope);
        }
    };
}

twins! {
    sqrt(x) = rules::sqrt;
    cbrt(x) = rules::cbrt;
    hypot(a, b) = rules::hypot;
    pow(x, p) as Ratio = rules::powf;
    fma(x, a, b) = rules::mul_add;
    fmod(a, b) = rules::rem;
    remainder(a, b) = rules::rem;
    ldexp(x; n) = power_of_two;
    scalbn(x; n) = power_of_two;

    exp(x) = rules::exp;
    exp2(x) = rules::exp2;
    exp10(x) = power_of_ten;
    expm1(x) = rules::exp_m1;
    log(x) as Reciprocal = rules::ln;
    log1p(x) = rules::ln_1p;
    log2(x) as Ratio = rules::log2;
    log10(x) as Ratio = rules::log10;

    sin(x) = rules::sin;
    cos(x) = rules::cos;
    tan(x) = rules::tan;
    asin(x) = rules::asin;
    acos(x) = rules::acos;
    atan(x) as Ratio = rules::atan;
    atan2(a, b) as Ratio = rules::atan2;
    sinh(x) = rules::sinh;
    cosh(x) = rules::cosh;
    tanh(x) = rules::tanh;
    asinh(x) = rules::asinh;
    acosh(x) = rules::acosh;
    atanh(x) = rules::atanh;

    fabs(x) = rules::abs;
    fdim(a, b) = rules::abs_sub;
    copysign(x, sign) = rules::copysign;
    fmax(a, b) = rules::max;
    fmin(a, b) = rules::min;
    floor(x) = rules::floor;
    ceil(x) = rules::ceil;
    round(x) = rules::round;
    rint(x) = rules::round;
    trunc(x) = rules::trunc;
}

#[inline]
fn power_of_two<X: Smooth>(_: X, n: i32, _: X) -> (X,) {
    (constant(libm::ldexp(1.0, n)),)
}

#[inline]
fn power_of_ten<X: Smooth>(_: X, y: X) -> (X,) {
    (y.times(constant(core::f64::consts::LN_10)),)
}

macro_rules! sines_and_cosines {
    ($($name:ident: $F:ty),*) => {$(
        declare!($name);

        impl $name {
            #[inline]
            pub fn __reverse(x: $F, call: Call<'_>) -> (($F, $F), SinCosPullback<$F>) {
                ($name(x), x.__reverse_sin_cos(call).1)
            }

            #[inline]
            pub fn __forward<K: Kind>(
                x: $F, call: Call<'_, K>, tangents: impl Lenders<(Value<K::Of<$F>>,)>,
            ) -> (($F, $F), (K::Of<$F>, K::Of<$F>)) {
                ($name(x), x.__forward_sin_cos(call, tangents).1)
            }

            #[inline]
            pub fn __second(x: $F, call: Call<'_>, tangents: impl Lenders<(Value<$F>,)>) -> (($F, $F), ($F, $F), SinCosPullback<Pair<$F>>) {
                let (_, tangents, pullback) = x.__second_sin_cos(call, tangents);
                ($name(x), tangents, pullback)
            }
        }
    )*};
}
sines_and_cosines!(sincos: f64, sincosf: f32);

/// The remainder is that of `remainder`, and the quotient has no derivative.
macro_rules! remainders_and_quotients {
    ($($name:ident = $rest:ident: $F:ty),*) => {$(
        declare!($name);

        impl $name {
            #[inline]
            pub fn __reverse(a: $F, b: $F, call: Call<'_>) -> (($F, i32), WithQuotient<$F>) {
                ($name(a, b), with_quotient($rest::__reverse(a, b, call).1))
            }

            #[inline]
            pub fn __forward<K: Kind>(
                a: $F, b: $F, call: Call<'_, K>, tangents: impl Lenders<Pairs<K::Of<$F>>>,
            ) -> (($F, i32), (K::Of<$F>, NoGradient)) {
                ($name(a, b), ($rest::__forward(a, b, call, tangents).1, NoGradient))
            }

            #[inline]
            pub fn __second(
                a: $F, b: $F, call: Call<'_>, tangents: impl Lenders<Pairs<$F>>,
            ) -> (($F, i32), ($F, NoGradient), WithQuotient<Pair<$F>>) {
                let (_, tangent, pullback) = $rest::__second(a, b, call, tangents);
                ($name(a, b), (tangent, NoGradient), with_quotient(pullback))
            }
        }
    )*};
}
remainders_and_quotients!(remquo = remainder: f64, remquof = remainderf: f32);

type Pairs<N> = (Value<N>, Value<N>);
type WithQuotient<N> = Pullback<Pairs<N>, (N, NoGradient), Erased<(N, NoGradient), Pairs<N>>>;

fn with_quotient<N: Shadow>(
    pullback: Pullback<Pairs<N>, N, impl Sweep<N, Pairs<N>> + 'static>,
) -> WithQuotient<N> {
    let (ports, sweep) = pullback.into_parts();
    Pullback::new(ports, move |(seed, _), targets, call| {
        sweep.sweep(seed, targets, call)
    })
    .erased()
}
