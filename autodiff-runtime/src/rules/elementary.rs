//! Elementary functions without branches or tables, which the optimiser can run in SIMD lanes.
//! They are within a few units in the last place of std's.

use crate::protocol::Real;
use core::f64::consts::{FRAC_2_PI, LOG2_E, SQRT_2};

/// Beyond this, `sin` and `cos` cannot find the quadrant exactly.
pub const LARGEST_ANGLE: f64 = 1e5;

#[derive(Clone, Copy)]
pub struct Math {
    /// Whether the processor has a fused multiply-add.
    pub is_fused: bool,
}

const INVERSE_FACTORIALS: [f64; 18] = {
    let (mut inverses, mut n) = ([1.0; 18], 1);
    while n < inverses.len() {
        inverses[n] = inverses[n - 1] / n as f64;
        n += 1;
    }
    inverses
};

/// Chebyshev's fit of `(exp(r) - 1 - r) / r²` up to `±ln(2) / 2`. It leaves `exp(r) - 1` a relative error of 4e-17.
const EXP_TAIL: [f64; 10] = [
    0.500_000_000_000_000_1,
    0.166_666_666_666_666_69,
    0.041_666_666_666_624_13,
    0.008_333_333_333_330_062,
    0.001_388_888_891_721_371_7,
    0.000_198_412_698_630_536_18,
    2.480_152_129_595_437_6e-5,
    2.755_726_845_999_706_4e-6,
    2.762_008_844_540_974_6e-7,
    2.510_038_549_551_032e-8,
];

#[inline(always)]
fn is_single<F>() -> bool {
    size_of::<F>() == 4
}

#[inline(always)]
fn by_width<F: Real>(single: f64, double: f64) -> F {
    F::real_from_f64(if is_single::<F>() { single } else { double })
}

#[inline(always)]
fn constant<F: Real>(value: f64) -> F {
    F::real_from_f64(value)
}

#[inline(always)]
fn choose<F>(condition: bool, chosen: F, otherwise: F) -> F {
    core::hint::select_unpredictable(condition, chosen, otherwise)
}

/// Changes the bits of a float of either width.
#[inline(always)]
fn with_bits<F: Real>(x: F, single: impl Fn(u32) -> u32, double: impl Fn(u64) -> u64) -> F {
    let x = x.real_to_f64();
    by_width(
        f32::from_bits(single((x as f32).to_bits())).into(),
        f64::from_bits(double(x.to_bits())),
    )
}

/// Adding this rounds a small number to an integer, and leaves that in the lowest bits.
#[inline(always)]
fn rounder<F: Real>() -> F {
    by_width((3u64 << 22) as f64, (3u64 << 51) as f64)
}

#[inline(always)]
fn power_of_two<F: Real>(exponent: F) -> F {
    with_bits(
        exponent + (rounder::<F>() + by_width(127.0, 1023.0)),
        |bits| bits << 23,
        |bits| bits << 52,
    )
}

/// Unlike `clamp`, one selection for each bound; a NaN stays.
#[inline(always)]
fn limited<F: Real>(x: F, limit: F) -> F {
    let x = choose(x > limit, limit, x);
    choose(x < -limit, -limit, x)
}

/// ln 2 in two pieces, the first short enough for its multiples to be exact.
#[inline(always)]
fn ln_2<F: Real>() -> (F, F) {
    (
        by_width(0.693_359_375, 0.693_147_180_369_123_8),
        by_width(-2.121_944_400_546_905_7e-4, 1.908_214_929_270_587_7e-10),
    )
}

impl Math {
    /// For code that may run on any processor.
    pub const UNFUSED: Math = Math { is_fused: false };

    #[inline(always)]
    fn mul_add<F: Real>(self, a: F, b: F, c: F) -> F {
        if self.is_fused {
            a.mul_add(b, c)
        } else {
            a * b + c
        }
    }

    #[inline(always)]
    fn nearest_integer<F: Real>(self, x: F, factor: f64) -> F {
        self.mul_add(x, constant(factor), rounder()) - rounder()
    }

    /// The sum of `coefficient(n) * x^n` for `n` below `terms`. Two chains halve its latency.
    #[inline(always)]
    fn polynomial<F: Real>(self, x: F, terms: usize, coefficient: impl Fn(usize) -> f64) -> F {
        let chain = |last: usize| {
            let (mut sum, mut n) = (constant::<F>(coefficient(last)), last);
            while n >= 2 {
                n -= 2;
                sum = self.mul_add(sum, x * x, constant(coefficient(n)));
            }
            sum
        };
        self.mul_add(chain(terms / 2 * 2 - 1), x, chain((terms - 1) / 2 * 2))
    }

    /// The `k` and `p` of `exp(x) = 2^k * (1 + p)`.
    #[inline(always)]
    fn exp_parts<F: Real>(self, x: F) -> (F, F) {
        let (k, (high, low)) = (self.nearest_integer(x, LOG2_E), ln_2::<F>());
        let r = self.mul_add(k, -low, self.mul_add(k, -high, x));
        let tail = if is_single::<F>() {
            self.polynomial(r, 6, |n| INVERSE_FACTORIALS[n + 2])
        } else {
            // Estrin's scheme: a loop of exponentials waits for their latency.
            let (square, fourth) = (r * r, (r * r) * (r * r));
            let two = |n: usize| self.mul_add(constant(EXP_TAIL[n + 1]), r, constant(EXP_TAIL[n]));
            let four = |n: usize| self.mul_add(two(n + 2), square, two(n));
            self.mul_add(self.mul_add(two(8), fourth, four(4)), fourth, four(0))
        };
        (k, self.mul_add(r * r, tail, r))
    }

    #[inline(always)]
    pub fn exp<F: Real>(self, x: F) -> F {
        let (k, p) = self.exp_parts(limited(x, by_width(150.0, 1000.0)));
        // Two factors, so that the result overflows and underflows where it should.
        let exponents = k + (rounder::<F>() + by_width(254.0, 2046.0));
        let first = with_bits(exponents, |both| both >> 1 << 23, |both| both >> 1 << 52);
        let second = with_bits(
            exponents,
            |both| (both - (both >> 1)) << 23,
            |both| (both - (both >> 1)) << 52,
        );
        self.mul_add(p, first, first) * second
    }

    #[inline(always)]
    pub fn tanh<F: Real>(self, x: F) -> F {
        let (k, p) = self.exp_parts(limited((x + x).abs(), constant(40.0)));
        let exp_m1 = self.mul_add(power_of_two(k), p, power_of_two(k) - F::one());
        (exp_m1 / (exp_m1 + constant(2.0))).copysign(x)
    }

    #[inline(always)]
    pub fn sigmoid<F: Real>(self, x: F) -> F {
        (F::one() + self.exp(-x)).recip()
    }

    #[inline(always)]
    pub fn ln<F: Real>(self, x: F) -> F {
        let is_subnormal = x < F::min_positive_value();
        let normal = choose(is_subnormal, x * constant((1u64 << 54) as f64), x);
        let biased = with_bits(
            normal,
            |bits| bits >> 23 | 0x4b40_0000,
            |bits| bits >> 52 | 0x4338 << 48,
        ) - rounder();
        let mantissa = with_bits(
            normal,
            |bits| bits & 0x007f_ffff | 0x3f80_0000,
            |bits| bits & (u64::MAX >> 12) | 0x3ff << 52,
        );
        let is_large = mantissa > constant(SQRT_2);
        let k = biased - by_width(127.0, 1023.0) + choose(is_large, F::one(), F::zero())
            - choose(is_subnormal, constant(54.0), F::zero());

        // ln(1 + f) = 2 atanh(s), and 2s = f - f s.
        let f = choose(is_large, mantissa * constant(0.5), mantissa) - F::one();
        let s = f / (f + constant(2.0));
        let tail = s
            * s
            * self.polynomial(s * s, if is_single::<F>() { 4 } else { 10 }, |n| {
                2.0 / (2 * n + 3) as f64
            });
        let (high, low) = ln_2::<F>();
        let finite = self.mul_add(k, high, f + self.mul_add(s, tail - f, k * low));

        let edge = choose(
            x == F::zero(),
            F::neg_infinity(),
            choose(x > F::zero(), x, F::nan()),
        );
        choose((x > F::zero()) & (x < F::infinity()), finite, edge)
    }

    /// The sine of `x` plus `quarters` quarter turns, for `x` up to [`LARGEST_ANGLE`].
    #[inline(always)]
    pub fn sin_turned(self, x: f64, quarters: u64) -> f64 {
        // π/2 in pieces whose multiples are exact.
        const PIECES: [f64; 4] = [
            1.570_796_326_734_125_6,
            6.077_100_506_303_966e-11,
            2.022_266_248_711_166_5e-21,
            8.478_427_660_368_9e-32,
        ];
        let shifted = self.mul_add(x, FRAC_2_PI, rounder());
        let (k, quadrant) = (
            shifted - rounder::<f64>(),
            shifted.to_bits().wrapping_add(quarters),
        );
        let mut r = x;
        for piece in PIECES {
            r = self.mul_add(k, -piece, r);
        }
        let alternating = |first: usize| {
            move |n: usize| {
                INVERSE_FACTORIALS[first + 2 * n] * if n.is_multiple_of(2) { -1.0 } else { 1.0 }
            }
        };
        let sin = r * self.mul_add(r * r, self.polynomial(r * r, 8, alternating(3)), 1.0);
        let cos = self.mul_add(r * r, self.polynomial(r * r, 8, alternating(2)), 1.0);
        f64::from_bits(choose(quadrant & 1 == 0, sin, cos).to_bits() ^ (quadrant & 2) << 62)
    }
}
