//! `&mut` variables that trade places.
use differentiate::prelude::*;
use std::mem::swap;

pub const X: &[f64] = &[0.4, -0.9, 1.3, 0.2];

#[derive(Differentiable)]
struct Field {
    cells: Vec<f64>,
    gain: f64,
}

#[differentiate]
impl Field {
    fn follow(&mut self, other: &Field) {
        self.cells[0] = other.cells[1].sin() * other.gain;
        self.cells[1] += other.cells[0] * self.gain;
    }
}

#[differentiate]
fn step(old: &[f64], new: &mut [f64]) -> f64 {
    for i in 0..old.len() {
        new[i] = 0.6 * old[i] + 0.4 * old[(i + 1) % old.len()].sin();
    }
    new[0] * old[1]
}

#[differentiate]
fn slices(x: &[f64]) -> f64 {
    let (mut a, mut b) = (x.to_vec(), vec![0.0; x.len()]);
    let (mut old, mut new) = (&mut a[..], &mut b[..]);
    for _ in 0..3 {
        for i in 0..x.len() {
            new[i] = 0.6 * old[i] + 0.4 * old[(i + 1) % x.len()].sin();
        }
        swap(&mut old, &mut new);
    }
    let latest = old[2];
    b.iter().map(|v| v * v).sum::<f64>() + a[1] * latest
}

#[differentiate]
fn parameters<'a>(mut old: &'a mut [f64], mut new: &'a mut [f64]) -> f64 {
    let mut total = 0.0;
    for _ in 0..3 {
        total += step(old, new);
        (old, new) = (new, old);
    }
    total
}

#[differentiate]
fn parameter_and_local(state: &mut Vec<f64>) {
    let mut spare = Vec::new();
    let mut old = state;
    let mut new = &mut spare;
    for _ in 0..3 {
        new.clear();
        for v in old.iter() {
            new.push(v.cos() * old[0]);
        }
        new.push(old[1]);
        swap(&mut old, &mut new);
    }
}

#[differentiate]
fn halves(x: &[f64]) -> f64 {
    let mut both = [x[0], x[1], 0.0, 0.0];
    let (mut old, mut new) = both.split_at_mut(2);
    for _ in 0..3 {
        step(old, new);
        swap(&mut old, &mut new);
    }
    both[0] * both[3]
}

#[differentiate]
fn rotation(x: &[f64]) -> f64 {
    let (mut a, mut b, mut c) = ([x[0], x[1]], [x[2], x[3]], [0.0; 2]);
    let (mut past, mut now, mut next) = (&mut a, &mut b, &mut c);
    for turn in 0..5 {
        for i in 0..2 {
            next[i] = now[1 - i].sin() * now[i] - 0.5 * past[i];
        }
        if turn % 2 == 0 {
            (past, now, next) = (now, next, past);
        } else {
            let spare = past;
            past = now;
            now = next;
            next = spare;
        }
    }
    a[0] + b[1] * c[0]
}

#[differentiate]
fn structs(x: &[f64]) -> f64 {
    let mut a = Field {
        cells: vec![x[0], x[1]],
        gain: x[2],
    };
    let mut b = Field {
        cells: vec![0.5, 0.25],
        gain: 2.0,
    };
    let (mut old, mut new) = (&mut a, &mut b);
    for _ in 0..3 {
        new.follow(old);
        new.gain *= old.cells[0];
        swap(&mut old, &mut new);
    }
    a.cells[1] * b.cells[0] + b.gain
}

#[differentiate]
fn numbers(x: &[f64]) -> f64 {
    let (mut a, mut b) = (x[0] * x[1], 0.5);
    let (mut low, mut high) = (&mut a, &mut b);
    for v in x {
        if *low > *high {
            swap(&mut low, &mut high);
        }
        *low += v * *high;
        *high = high.sin();
    }
    a * 2.0 + b * b
}

#[differentiate]
fn checkpointed(x: &[f64]) -> f64 {
    let (mut a, mut b) = (x.to_vec(), vec![0.0; x.len()]);
    let (mut old, mut new) = (&mut a[..], &mut b[..]);
    #[checkpoint]
    for _ in 0..5 {
        step(old, new);
        swap(&mut old, &mut new);
    }
    a[0] * b[1]
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (mut a, mut b, mut c) = (x.to_vec(), vec![0.0; 4], x.to_vec());
    let passed = parameters(&mut a, &mut b) + a[0] * b[1];
    parameter_and_local(&mut c);
    let local = slices(x) + halves(x) + rotation(x) + structs(x) + numbers(x) + checkpointed(x);
    local + passed + c[1] * c[5]
}
