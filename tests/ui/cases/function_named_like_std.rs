//! The user's own `swap`, which is not the one in `mem`.
use differentiate::prelude::*;

fn swap<T: Copy>(a: &mut T, b: &mut T) {
    *a = *b;
}

#[differentiate]
fn f(mut a: f64, mut b: f64) -> f64 {
    swap(&mut a, &mut b);
    a - b
}

fn main() {}
