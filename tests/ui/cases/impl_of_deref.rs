//! The attribute on a trait that std calls by itself.
use differentiate::prelude::*;

#[derive(Differentiable)]
struct Metres(f64);

#[differentiate]
impl std::ops::Deref for Metres {
    type Target = f64;
    fn deref(&self) -> &f64 {
        &self.0
    }
}

fn main() {}
