//! `&mut` variables that are pointed elsewhere.
use differentiate::prelude::*;
use std::mem;

pub const X: &[f64] = &[0.4, -0.9, 1.3, 0.2];

#[differentiate]
fn twice(mut action: impl FnMut(f64), x: f64) {
    action(x);
    action(x * x);
}

#[differentiate]
fn reassigned(x: &[f64]) -> f64 {
    let (mut a, mut b) = (x[0], 1.0);
    let mut target = &mut a;
    let earlier = &mut *target;
    target = &mut b;
    *target *= x[1];
    *earlier *= *target;
    let mut later = 2.0;
    if x[2] > 0.0 {
        target = &mut later;
    }
    *target *= x[3];
    a * b + later.sin()
}

#[differentiate]
fn cursors(x: &[f64]) -> f64 {
    let mut v = x.to_vec();
    let mut rest = &mut v[..];
    while let Some((head, tail)) = mem::take(&mut rest).split_first_mut() {
        if let Some(next) = tail.first_mut() {
            *next *= head.sin();
        }
        rest = tail;
    }
    let mut rest = v.as_mut_slice();
    while rest.len() > 1 {
        rest[1] += rest[0] * rest[0];
        rest = &mut rest[1..];
    }
    v[3] * v[1]
}

#[differentiate]
fn largest(x: &[f64]) -> f64 {
    let (mut v, mut none) = (x.to_vec(), 0.0);
    let mut best = &mut none;
    for item in v.iter_mut() {
        if *item > *best {
            let beaten = mem::replace(&mut best, item);
            *beaten *= *best;
        }
    }
    *best = best.sin();
    v[0] * v[2] + none
}

#[differentiate]
fn held(x: &[f64]) -> f64 {
    let (mut a, mut b, mut c) = (x[0], x[1], 0.5);
    let mut pair = (&mut a, &mut b);
    mem::swap(&mut pair.0, &mut pair.1);
    *pair.0 *= x[2];
    pair.1 = &mut c;
    *pair.1 *= x[3];
    let mut slot = Some(&mut a);
    if let Some(old) = slot.replace(&mut b) {
        *old *= x[1];
    }
    if let Some(taken) = slot.take() {
        *taken *= x[0];
    }
    **slot.get_or_insert(&mut c) *= x[2];
    a + b.sin() * c
}

#[differentiate]
fn indirect(x: &[f64]) -> f64 {
    let (mut a, mut b) = (x[0], x[1]);
    let (mut p, mut q) = (&mut a, &mut b);
    let outer = &mut p;
    **outer *= x[2];
    mem::swap(outer, &mut q);
    **outer *= x[3];
    let mut turn = |by: f64| {
        *p *= by;
        mem::swap(&mut p, &mut q);
    };
    turn(x[0]);
    turn(x[2]);
    turn(x[1]);
    twice(|by| *p *= by.cos(), x[3]);
    let chosen = if x[0] > 0.0 { &mut *p } else { &mut *q };
    *chosen = chosen.sin();
    a + 3.0 * b
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    reassigned(x) + cursors(x) + largest(x) + held(x) + indirect(x)
}
