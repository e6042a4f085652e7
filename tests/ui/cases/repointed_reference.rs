//! A `&mut` that is pointed elsewhere out of its owner's sight, at a constant, or at too many places.
use differentiate::prelude::*;

#[differentiate]
fn trade<'a>(a: &mut &'a mut [f64], b: &mut &'a mut [f64]) {
    std::mem::swap(a, b);
}

#[differentiate(wrt(x))]
fn into_constant(mut x: f64, scratch: &mut f64) -> f64 {
    let mut target = &mut x;
    *target *= 2.0;
    target = scratch;
    *target *= 3.0;
    x
}

#[differentiate]
fn run(mut action: impl FnMut()) {
    action();
}

#[differentiate]
fn in_callee(mut a: f64, mut b: f64) -> f64 {
    let (mut p, mut q) = (&mut a, &mut b);
    run(|| std::mem::swap(&mut p, &mut q));
    *p *= 2.0;
    a * b
}

#[derive(Differentiable)]
struct Rows(Vec<Vec<f64>>);

#[differentiate]
fn found_in_loop(rows: &mut Rows) {
    let mut spare = vec![0.0];
    let mut last = &mut spare;
    for row in rows.0.iter_mut() {
        let mut cell = &mut last[0];
        for i in 0..1 {
            cell = &mut row[i];
        }
        *cell *= 2.0;
        last = row;
    }
}

fn main() {}
