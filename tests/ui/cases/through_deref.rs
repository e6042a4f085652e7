//! A differentiated value read through the user's `Deref`.
use differentiate::prelude::*;

#[derive(Differentiable)]
struct Metres(f64);

impl std::ops::Deref for Metres {
    type Target = f64;
    fn deref(&self) -> &f64 {
        &self.0
    }
}

#[differentiate]
fn f(length: Metres) -> f64 {
    *length * 2.0
}

fn main() {}
