//! One sum over pairs, laid out in several ways. Each should cost about what the first does.

mod potentials;

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering};

use differentiate::prelude::*;
use num_traits::Float;
use potentials::{Morse, Potential, morse, squashed};

static CALLS: AtomicUsize = AtomicUsize::new(0);

#[differentiate]
fn generic<T: Float>(x: &[T]) -> T {
    let mut total = T::zero();
    for i in 0..x.len() {
        for j in 0..i {
            total = total + morse((x[i] - x[j]).abs());
        }
    }
    total
}

#[differentiate]
fn with_trait_and_rule(x: &[f64]) -> f64 {
    let (potential, mut total) = (Morse { depth: 1e-4 }, 0.0);
    for i in 0..x.len() {
        for j in 0..i {
            total += potential.at((x[i] - x[j]).abs());
        }
    }
    squashed(total)
}

#[differentiate(wrt(x))]
fn with_lookup_and_effect(x: &[f64], settings: &HashMap<&str, f64>) -> f64 {
    CALLS.fetch_add(1, Ordering::Relaxed);
    let depth = settings["depth"];
    let mut total = 0.0;
    for i in 0..x.len() {
        for j in 0..i {
            total += depth * morse((x[i] - x[j]).abs());
        }
    }
    total
}

/// The generator has effects, so this loop stays on the general path.
#[differentiate]
fn with_noise(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() {
        for j in 0..i {
            total += drawn(i + j) * morse((x[i] - x[j]).abs());
        }
    }
    total
}

fn drawn(seed: usize) -> f64 {
    black_box(seed % 7) as f64
}

pub fn run() {
    let (points, settings) = (crate::noise(300, 5), HashMap::from([("depth", 0.5)]));
    let x = || black_box(&points[..]);
    let looked_up = |x: &[f64]| with_lookup_and_effect(x, &settings);
    crate::verify(x(), &generic::grad(x()), generic);
    crate::verify(x(), &with_trait_and_rule::grad(x()), with_trait_and_rule);
    crate::verify(
        x(),
        &with_lookup_and_effect::grad(x(), &settings),
        looked_up,
    );
    crate::verify(x(), &with_noise::grad(x()), with_noise);

    crate::report("pairs, generic", || generic(x()), || generic::grad(x()));
    crate::report("pairs, vjp", || generic(x()), || generic::vjp(x()).1(1.0));
    crate::report(
        "pairs, trait and rule",
        || with_trait_and_rule(x()),
        || with_trait_and_rule::grad(x()),
    );
    crate::report(
        "pairs, lookup and effect",
        || looked_up(x()),
        || with_lookup_and_effect::grad(x(), &settings),
    );
    crate::report(
        "pairs, effect in the loop",
        || with_noise(x()),
        || with_noise::grad(x()),
    );
}
