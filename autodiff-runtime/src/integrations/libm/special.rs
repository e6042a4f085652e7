//! The functions that std lacks, with rules as a user would write them.

use super::of_libm;
use autodiff_macros::{derivative, differentiate};
use core::f64::consts::{FRAC_2_SQRT_PI, PI};

/// A free function would get entry points, and those need the optimiser.
struct Special;

#[differentiate]
impl Special {
    /// The derivative of `lgamma`: by reflection and recurrence up to 12, and the asymptotic series from there.
    fn digamma(x: f64) -> f64 {
        let (mut x, mut shift): (f64, f64) = (x, 0.0);
        if x < 0.0 {
            shift = -PI / libm::tan(PI * (x - libm::round(x)));
            x = 1.0 - x;
        }
        while x < 12.0 {
            shift -= 1.0 / x;
            x += 1.0;
        }
        let r: f64 = 1.0 / (x * x);
        let tail: f64 = 1.0 / 240.0 - r * (1.0 / 132.0 - r * 691.0 / 32760.0);
        let series: f64 = r * (1.0 / 12.0 - r * (1.0 / 120.0 - r * (1.0 / 252.0 - r * tail)));
        shift + libm::log(x) - 0.5 / x - series
    }
}

/// Gives a function and its `f32` form the same rule, which is computed in `f64`.
macro_rules! rules {
    ($($name:ident($x:ident $(; $n:ident)?) => $slope:expr;)*) => { pastey::paste! {$(
        #[derivative(of = libm::$name)]
        pub fn [<$name _slope>]($($n: i32,)? $x: f64) -> f64 {
            $slope
        }

        #[derivative(of = libm::[<$name f>])]
        pub fn [<$name f_slope>]($($n: i32,)? $x: f32) -> f32 {
            let $x = f64::from($x);
            ($slope) as f32
        }

        of_libm!($name [<$name f>]);
    )*}};
}

rules! {
    erf(x) => FRAC_2_SQRT_PI * libm::exp(-x * x);
    erfc(x) => -FRAC_2_SQRT_PI * libm::exp(-x * x);
    lgamma(x) => Special::digamma(x);
    tgamma(x) => libm::tgamma(x) * Special::digamma(x);
    j0(x) => -libm::j1(x);
    j1(x) => 0.5 * (libm::j0(x) - libm::jn(2, x));
    jn(x; n) => 0.5 * (libm::jn(n - 1, x) - libm::jn(n + 1, x));
    y0(x) => -libm::y1(x);
    y1(x) => 0.5 * (libm::y0(x) - libm::yn(2, x));
    yn(x; n) => 0.5 * (libm::yn(n - 1, x) - libm::yn(n + 1, x));
}
