//! A time loop whose tape would outgrow the cache runs its turns again, from copies of its state.
#![cfg(not(debug_assertions))]

use crate::memory::peak;
use crate::support::{assert_close, assert_same, moved, slope, uneven};
use differentiate::prelude::*;

/// With this many steps, a float for each cell and step takes over 16 MiB.
const CELLS: usize = 1027;
const STEPS: usize = 2100;

fn start() -> Vec<f64> {
    Vec::from_iter((0..CELLS).map(|k| 0.5 + 0.4 * (0.01 * k as f64).sin()))
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[differentiate(second_order)]
fn diffusion(x: &[f64], steps: usize) -> f64 {
    let (mut u, mut next, mut clock) = (x.to_vec(), x.to_vec(), 0.0);
    for _ in 0..steps {
        clock += 1e-5 * x[0];
        for i in 1..u.len() - 1 {
            next[i] = u[i] + (0.2 * u[i] + clock) * (u[i - 1] - 2.0 * u[i] + u[i + 1]);
        }
        std::mem::swap(&mut u, &mut next);
    }
    u.iter().map(|u| u * u).sum()
}

#[test]
fn a_stencil_keeps_a_fraction_of_its_tape() {
    assert_fast!(diffusion);
    let (x, v) = (start(), uneven(CELLS));
    let bytes = peak(|| {
        let (value, gradient) = diffusion::value_and_grad(&x, STEPS);
        assert_same(&[value], &[diffusion(&x, STEPS)]);
        let along = slope(|t| diffusion(&moved(&x, &v, t), STEPS));
        assert_close(&[dot(&gradient, &v)], &[along]);
    });
    assert!(bytes < (8 * CELLS * STEPS / 3) as isize, "{bytes} bytes");
}

#[test]
fn so_does_its_second_derivative() {
    // Tangents double the tape, so the reference's gradients keep theirs whole.
    let (x, v, steps) = (start(), uneven(CELLS), STEPS / 2);
    let want = slope(|t| dot(&diffusion::grad(&moved(&x, &v, t), steps), &v));
    let bytes = peak(|| assert_close(&[dot(&diffusion::hvp(&x, steps, &v), &v)], &[want]));
    assert!(bytes < (16 * CELLS * steps / 3) as isize, "{bytes} bytes");
}

/// Stops by itself, appends to a log, and afterwards overwrites what it only read.
#[differentiate]
fn growth(x: &[f64], steps: usize) -> f64 {
    let mut rates: Vec<f64> = detach(x).iter().map(|x| 1e-4 * x).collect();
    let (mut u, mut log) = (x.to_vec(), Vec::new());
    while log.len() < steps {
        for i in 0..u.len() {
            u[i] += rates[i] * u[i] * (1.0 - u[i]);
        }
        log.push(u[log.len() % u.len()]);
    }
    rates.fill(0.5);
    dot_of(&u, &rates) + dot_of(&log, &log)
}

#[differentiate]
fn dot_of(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[test]
fn the_turns_see_again_what_they_saw() {
    assert_fast!(growth);
    let (x, v) = (start(), uneven(CELLS));
    let along = growth::jvp(&x, 2 * STEPS, &v).1;
    let bytes = peak(|| assert_close(&[dot(&growth::grad(&x, 2 * STEPS), &v)], &[along]));
    assert!(
        bytes < (8 * CELLS * 2 * STEPS * 3 / 4) as isize,
        "{bytes} bytes"
    );
}
