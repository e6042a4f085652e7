//! lse's gradient by hand: a softmax in three vectorised passes, with one exponential an entry.

use multiversion::multiversion;
use std::f64::consts::LOG2_E;

const LANES: usize = 16;

#[multiversion(targets("x86_64+avx2+fma"))]
pub fn gradient(x: &[f64]) -> Vec<f64> {
    let largest = reduce(x, f64::NEG_INFINITY, |a, b| if a > b { a } else { b });
    let mut weights = vec![0.0; x.len()];
    let mut sum = 0.0;
    // Each block is summed while it is still in the first cache.
    for (weights, x) in weights.chunks_mut(1024).zip(x.chunks(1024)) {
        for (weight, x) in weights.iter_mut().zip(x) {
            *weight = exp_of_negative(x - largest);
        }
        sum += reduce(weights, 0.0, |a, b| a + b);
    }
    let scale = 1.0 / sum;
    for weight in &mut weights {
        *weight *= scale;
    }
    weights
}

#[inline(always)]
fn reduce(values: &[f64], neutral: f64, join: impl Fn(f64, f64) -> f64) -> f64 {
    let (groups, rest) = values.as_chunks::<LANES>();
    let mut lanes = [neutral; LANES];
    for group in groups {
        for i in 0..LANES {
            lanes[i] = join(lanes[i], group[i]);
        }
    }
    lanes.iter().chain(rest).copied().fold(neutral, join)
}

/// `exp(x)` for `x <= 0`, as `2^k exp(r)` without branches. It stops falling at `exp(-708)`.
#[inline(always)]
fn exp_of_negative(x: f64) -> f64 {
    /// Adding this rounds to an integer, and leaves that in the lowest bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    const LN_2_HIGH: f64 = 0.693_359_375;
    const LN_2_LOW: f64 = -2.121_944_400_546_905_8e-4;
    const TAYLOR: [f64; 14] = {
        let mut terms = [1.0; 14];
        let mut n = 1;
        while n < terms.len() {
            terms[n] = terms[n - 1] / n as f64;
            n += 1;
        }
        terms
    };

    let x = if x < -708.0 { -708.0 } else { x };
    let rounded = x * LOG2_E + ROUNDER;
    let k = rounded - ROUNDER;
    let r = x - k * LN_2_HIGH - k * LN_2_LOW;
    // Estrin's scheme, whose chains are shorter than Horner's.
    let (r2, r4) = (r * r, (r * r) * (r * r));
    let two = |n: usize| TAYLOR[n] + TAYLOR[n + 1] * r;
    let four = |n: usize| two(n) + two(n + 2) * r2;
    let series = four(0) + four(4) * r4 + (four(8) + two(12) * r4) * (r4 * r4);
    series * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}
