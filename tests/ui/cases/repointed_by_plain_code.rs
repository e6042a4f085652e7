//! Plain code that would move a reference without the derivative following.
use differentiate::prelude::*;

#[differentiate]
fn in_condition(mut rest: &[f64]) -> f64 {
    if rest.split_off_first().is_some() {
        return rest[0];
    }
    0.0
}

fn trade<'a>(a: &mut &'a mut f64, b: &mut &'a mut f64) {
    std::mem::swap(a, b);
}

#[differentiate]
fn detached(mut a: f64, mut b: f64, x: f64) -> f64 {
    let (mut p, mut q) = (&mut a, &mut b);
    trade(detach(&mut p), detach(&mut q));
    *p = x;
    a
}

fn main() {}
