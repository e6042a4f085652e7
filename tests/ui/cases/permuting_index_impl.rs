//! A plain Index impl that reads back to front on a type that also derefs to its slice.
use differentiate::prelude::*;
use std::ops::{Deref, Index};

#[derive(Clone, Debug, Differentiable)]
struct Reversed(Vec<f64>);

impl Deref for Reversed {
    type Target = [f64];

    fn deref(&self) -> &[f64] {
        &self.0
    }
}

impl Index<usize> for Reversed {
    type Output = f64;

    fn index(&self, i: usize) -> &f64 {
        &self.0[self.len() - 1 - i]
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let v = Reversed(x.to_vec());
    let first = v[0];
    first * first + x[1]
}

fn main() {}
