//! Shared references that move, are chosen or are held, and what they point to changing around them.
use differentiate::prelude::*;
use std::mem;

pub const X: &[f64] = &[0.4, -0.9, 1.3, 0.2, 0.7];
const FIXED: &[f64] = &[0.5, 1.5, -2.0, 0.3, 0.9];

#[derive(Differentiable)]
struct Reader<'a> {
    rest: &'a [f64],
    gain: f64,
}

#[derive(Differentiable)]
enum Source<'a> {
    Table(&'a [f64]),
    Level(f64),
}

#[derive(Differentiable)]
struct Store {
    a: Vec<f64>,
    b: Vec<f64>,
}

#[differentiate]
fn product(a: &[f64], b: &[f64], i: usize) -> f64 {
    a[i] * b[0].sin()
}

#[differentiate]
fn pop(rest: &mut &[f64]) -> f64 {
    let head = rest[0];
    *rest = &rest[1..];
    head
}

#[differentiate]
fn refill<'a>(rest: &mut &'a [f64], from: &'a [f64]) {
    *rest = from;
}

#[differentiate]
fn trade<T>(a: &mut T, b: &mut T) {
    mem::swap(a, b);
}

#[differentiate]
fn nested(x: &[f64]) -> f64 {
    match x.split_first() {
        None => 0.0,
        Some((head, tail)) => (head + nested(tail)).sin(),
    }
}

#[differentiate]
fn cursors(x: &[f64]) -> f64 {
    let (mut rest, mut s) = (x, 1.0);
    while let Some((head, tail)) = rest.split_first() {
        rest = tail;
        s = (s * head).cos() + tail.first().unwrap_or(head);
    }
    rest = x;
    while let [first, middle @ .., last] = rest {
        s += first * last * product(rest, x, 1);
        rest = middle;
    }
    s
}

#[differentiate]
fn chosen(x: &[f64]) -> f64 {
    let squares: Vec<f64> = x.iter().map(|v| v * v).collect();
    let (mut p, mut q) = (x, &squares[1..]);
    let mut s = 0.0;
    for i in 0..4 {
        let w = match i {
            0 => x,
            1 => FIXED,
            _ => &squares[1..],
        };
        let maybe = if i % 2 == 0 { Some((w, x[i])) } else { None };
        if let Some((v, gain)) = maybe {
            s += v[i] * gain;
        }
        s += w[i].sin() * product(w, p, i) + q[i];
        mem::swap(&mut p, &mut q);
    }
    s + mem::replace(&mut p, FIXED)[1] * p[0] + mem::take(&mut q)[2] + q.iter().sum::<f64>()
}

#[differentiate]
fn held(x: &[f64]) -> f64 {
    let mut reader = Reader {
        rest: x,
        gain: x[0],
    };
    let first = &reader.rest[..2];
    let mut s = 0.0;
    for i in 0..3 {
        reader.gain *= reader.rest[1];
        reader.rest = &reader.rest[1..];
        let source = if i == 1 {
            Source::Level(x[4])
        } else {
            Source::Table(x)
        };
        s += match source {
            Source::Table(table) => table[i],
            Source::Level(level) => level * level,
        };
    }
    s * reader.gain + first[1] * reader.rest[0]
}

#[differentiate]
fn overwritten(x: &[f64]) -> f64 {
    let mut store = Store {
        a: x.to_vec(),
        b: vec![x[1]; 5],
    };
    let mut s = 0.0;
    for i in 0..4 {
        let w = if i % 2 == 0 { &store.a } else { &store.b };
        let before = w[i];
        store.a[i] = before.sin();
        store.b[i + 1] *= before;
        let a = &store.a;
        store.b[0] += a[i] * before;
        s += before * store.b[0];
    }
    s
}

#[differentiate]
fn moved_by_callees(x: &[f64]) -> f64 {
    let (mut short, mut long) = (&x[3..], x);
    let s = pop(&mut long) * pop(&mut long);
    trade(&mut short, &mut long);
    let t = short[2] * long[0];
    refill(&mut long, x);
    s + t * long[4].sin()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    nested(x) + cursors(x) + chosen(x) + held(x) + overwritten(x) + moved_by_callees(x)
}
