//! Loops over contiguous elements, and the functions that libm would keep from being vectorised.

use crate::Real;
use core::array;
use core::f64::consts::LOG2_E;
use multiversion::multiversion;

/// Writes `each(inputs, extras)` at every position of equally long slices.
#[multiversion(targets("x86_64+avx2+fma"))]
pub fn zip<F: Real, const N: usize, const M: usize, G: Fn([F; N], [F; M]) -> F>(
    inputs: [&[F]; N],
    extras: [&[F]; M],
    each: G,
    results: &mut [F],
) {
    let len = results.len();
    let inputs: [&[F]; N] = array::from_fn(|k| &inputs[k][..len]);
    let extras: [&[F]; M] = array::from_fn(|k| &extras[k][..len]);
    for (i, result) in results.iter_mut().enumerate() {
        *result = each(
            array::from_fn(|k| inputs[k][i]),
            array::from_fn(|k| extras[k][i]),
        );
    }
}

#[inline]
pub fn add<F: Real>(sums: &mut [F], terms: &[F]) {
    for (sum, &term) in sums.iter_mut().zip(terms) {
        *sum += term;
    }
}

/// Fills `copies` with runs of `each` copies of a value, going round `values`. None of them is empty or zero.
pub fn repeat<F: Real>(values: &[F], each: usize, copies: &mut [F]) {
    if each == 1 {
        for copy in copies.chunks_mut(values.len()) {
            copy.copy_from_slice(values);
        }
    } else {
        for (run, &value) in copies.chunks_mut(each).zip(values.iter().cycle()) {
            run.fill(value);
        }
    }
}

/// Writes the transpose of a matrix with `columns` columns. A few rows at a time stay in the cache.
pub fn transpose<F: Real>(matrix: &[F], columns: usize, transpose: &mut [F]) {
    const BAND: usize = 8;
    let rows = matrix.len() / columns;
    for (band, values) in matrix.chunks(BAND * columns).enumerate() {
        let height = values.len() / columns;
        for (column, results) in transpose.chunks_mut(rows).enumerate() {
            let results = &mut results[BAND * band..][..height];
            for (row, result) in results.iter_mut().enumerate() {
                *result = values[row * columns + column];
            }
        }
    }
}

/// Pairwise, so that the error of a long sum stays small.
pub fn sum<F: Real>(values: &[F]) -> F {
    if values.len() <= 1024 {
        return ndarray::aview1(values).sum();
    }
    let (first, second) = values.split_at(values.len() / 2);
    sum(first) + sum(second)
}

/// Writes the sums over the middle one of three axes.
pub fn sum_middle<F: Real>(values: &[F], sizes @ [_, along, after]: [usize; 3], sums: &mut [F]) {
    if after == 1 && along > 0 {
        for (total, terms) in sums.iter_mut().zip(values.chunks(along)) {
            *total = sum(terms);
        }
    } else {
        fold_middle(values, sizes, F::zero(), |sum, term| sum + term, sums);
    }
}

pub fn fold_middle<F: Real>(
    values: &[F],
    [_, along, after]: [usize; 3],
    start: F,
    fold: impl Fn(F, F) -> F,
    results: &mut [F],
) {
    results.fill(start);
    if values.is_empty() {
        return;
    }
    for (results, block) in results.chunks_mut(after).zip(values.chunks(along * after)) {
        if let [result] = results {
            *result = block
                .iter()
                .fold(start, |result, &value| fold(result, value));
            continue;
        }
        for row in block.chunks(after) {
            for (result, &value) in results.iter_mut().zip(row) {
                *result = fold(*result, value);
            }
        }
    }
}

#[inline(always)]
fn by_width<F: Real>(single: f64, double: f64) -> F {
    F::real_from_f64(if size_of::<F>() == 4 { single } else { double })
}

/// Adding this rounds a small number to an integer, and leaves that in the lowest bits.
#[inline(always)]
fn rounder<F: Real>() -> F {
    by_width((3u64 << 22) as f64, (3u64 << 51) as f64)
}

#[inline(always)]
fn nearest_integer<F: Real>(x: F) -> F {
    (x + rounder()) - rounder()
}

#[inline(always)]
fn power_of_two<F: Real>(exponent: F) -> F {
    let biased = (exponent + (rounder::<F>() + by_width(127.0, 1023.0))).real_to_f64();
    let single = f32::from_bits((biased as f32).to_bits() << 23);
    by_width(single.into(), f64::from_bits(biased.to_bits() << 52))
}

/// The `k` and `p` of `exp(x) = 2^k * (1 + p)`.
#[inline(always)]
fn exp_parts<F: Real>(x: F) -> (F, F) {
    let k = nearest_integer(x * F::real_from_f64(LOG2_E));
    // ln 2 in two pieces, the first short enough for its multiples to be exact.
    let high: F = by_width(0.693_359_375, 0.693_147_180_369_123_8);
    let low: F = by_width(-2.121_944_400_546_905_7e-4, 1.908_214_929_270_587_7e-10);
    let r = x - k * high - k * low;
    const INVERSE_FACTORIALS: [f64; 14] = {
        let (mut inverses, mut n) = ([1.0; 14], 1);
        while n < inverses.len() {
            inverses[n] = inverses[n - 1] / n as f64;
            n += 1;
        }
        inverses
    };
    let degree = if size_of::<F>() == 4 { 7 } else { 13 };
    let mut tail = F::real_from_f64(INVERSE_FACTORIALS[degree]);
    for &coefficient in INVERSE_FACTORIALS[2..degree].iter().rev() {
        tail = tail * r + F::real_from_f64(coefficient);
    }
    (k, r + r * r * tail)
}

/// Unlike `clamp`, one select for each bound; a NaN stays.
#[inline(always)]
fn limited<F: Real>(x: F, limit: F) -> F {
    let x = if x > limit { limit } else { x };
    if x < -limit { -limit } else { x }
}

/// Branch-free versions of std's functions, a few units in the last place from them.
pub trait Vectorised: Real {
    #[inline(always)]
    fn exp(x: Self) -> Self {
        let (k, p) = exp_parts(limited(x, by_width(150.0, 1000.0)));
        // Two factors, so that the result overflows and underflows where it should.
        let half = nearest_integer(k * Self::real_from_f64(0.5));
        (Self::one() + p) * power_of_two(half) * power_of_two(k - half)
    }

    #[inline(always)]
    fn tanh(x: Self) -> Self {
        let (k, p) = exp_parts(limited((x + x).abs(), Self::real_from_f64(40.0)));
        let exp_m1 = power_of_two(k) * p + (power_of_two(k) - Self::one());
        let magnitude = exp_m1 / (exp_m1 + Self::real_from_f64(2.0));
        if x.is_sign_negative() {
            -magnitude
        } else {
            magnitude
        }
    }

    #[inline(always)]
    fn sigmoid(x: Self) -> Self {
        (Self::one() + <Self as Vectorised>::exp(-x)).recip()
    }
}

impl<F: Real> Vectorised for F {}
