//! The shapes of loop that get lanes, and their look-alikes that must not.

use crate::numbers;
use crate::support::{assert_close, numeric_jvp, uneven};
use differentiate::prelude::*;

#[differentiate]
fn diffusion(x: &[f64]) -> f64 {
    let (mut now, mut next) = (x.to_vec(), x.to_vec());
    for _ in 0..x.len() / 9 {
        for i in 2..x.len() - 1 {
            next[i] = now[i] + 0.1 * now[i - 2] * (now[i - 1] - 2.0 * now[i] + now[i + 1]);
        }
        std::mem::swap(&mut now, &mut next);
    }
    now.iter().map(|u| u * u).sum()
}

#[test]
fn a_stencil_on_two_buffers() {
    judge!(diffusion, numbers());
}

/// Only the run can tell whether an iteration reads what an earlier one wrote.
#[differentiate]
fn shifted_in_place(x: &[f64]) -> f64 {
    let mut v = x.to_vec();
    for shift in 0..x.len() / 2 {
        for i in 0..x.len() / 3 {
            v[i + shift] = (v[i] * v[i + shift]).sin() + 0.3;
        }
    }
    v.iter().sum()
}

#[test]
fn runs_that_may_overlap() {
    judge!(shifted_in_place, numbers());
}

#[differentiate]
fn scattered(x: &[f64]) -> f64 {
    let mut bins = vec![0.0; x.len() / 12];
    for (i, value) in x.iter().enumerate() {
        bins[i * i % 3] += (value * x[i / 2]).exp();
    }
    bins.iter().product()
}

#[test]
fn lanes_that_add_to_one_element() {
    judge!(scattered, numbers());
}

#[differentiate]
fn mixture(x: &[f64]) -> f64 {
    let mut scores = vec![0.0; x.len() / 3];
    let mut total = 0.0;
    for (i, sample) in x.iter().enumerate() {
        let mut at = 0;
        for score in &mut scores {
            *score = x[at] - (sample - x[at + 1]).powi(2) * x[at + 2];
            at += 3;
        }
        let best = scores.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        total += best
            + scores
                .iter()
                .map(|score| (score - best).exp())
                .sum::<f64>()
                .ln()
            - scores[i % 5];
    }
    total.sqrt()
}

#[test]
fn samples_abreast_with_a_scratch_buffer() {
    judge!(mixture, numbers());
}

/// The first element is left over from the iteration before.
#[differentiate]
fn scratch_that_remembers(x: &[f64]) -> f64 {
    let mut scratch = vec![0.5; x.len()];
    let mut total = 0.0;
    for sample in x {
        for k in 1..x.len() {
            scratch[k] = (sample * x[k]).sin();
        }
        scratch[0] = 0.5 * scratch[0] + scratch[1];
        total += scratch.iter().map(|s| s * s).sum::<f64>();
    }
    total
}

#[test]
fn a_scratch_buffer_that_is_not_one() {
    judge!(scratch_that_remembers, numbers());
}

#[differentiate]
fn triangle(x: &[f64]) -> f64 {
    let rows: Vec<Vec<f64>> = (0..x.len()).map(|i| x[..i].to_vec()).collect();
    rows.iter()
        .map(|row| row.iter().map(|v| v.sin()).sum::<f64>().cos())
        .sum()
}

#[test]
fn rows_of_different_lengths() {
    judge!(triangle, numbers());
}

#[differentiate]
fn with_edges(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() {
        let left = if i > 0 { x[i - 1].exp() } else { 0.0 };
        total += (left * x[i] * x.get(i + 2).copied().unwrap_or(1.0)).sin();
    }
    total
}

#[test]
fn lanes_that_would_read_past_the_ends() {
    judge!(with_edges, numbers());
}

#[differentiate]
fn permanent(x: &[f64], row: usize, used: u32) -> f64 {
    let size = x.len() / 9;
    if row == size {
        return 1.0;
    }
    let mut total = 0.0;
    for column in (0..size).filter(|column| used >> column & 1 == 0) {
        total += x[row * size + column] * permanent(x, row + 1, used | 1 << column);
    }
    total
}

#[differentiate]
fn search(x: &[f64]) -> f64 {
    permanent(x, 0, 0)
}

#[test]
fn recursion_from_a_loop() {
    judge!(search, numbers());
}

/// The records of the inner loop span many blocks of their tape.
#[differentiate]
fn until_settled(x: &[f64]) -> f64 {
    let (mut y, mut turns) = (x[0], 0);
    while turns < 100_000 {
        y += 1e-5 * (x[1] * y).sin();
        turns += 1;
    }
    y
}

#[test]
fn a_long_loop_that_stops_early() {
    judge!(until_settled, [0.4, 1.3]);
}

/// The tangent of each exponential is summed over the lanes, and also goes on the tape.
#[differentiate(second_order)]
fn sums_over_paths(x: &[f64]) -> f64 {
    let mut sums = vec![0.0; x.len() / 6];
    for drift in x {
        let mut level = 0.0;
        for step in 0..sums.len() {
            level = 0.5 * level + drift * x[step];
            sums[step] += level.exp();
        }
    }
    sums.iter().map(|sum| sum.ln()).sum()
}

#[test]
fn a_product_that_is_both_summed_and_recorded() {
    let (x, v) = (numbers(), uneven(37));
    judge!(sums_over_paths, x);
    let want = numeric_jvp(|x| sums_over_paths::grad(x), &x, &v);
    assert_close(&sums_over_paths::hvp(&x, &v), &want);
}
