//! Std may or may not take one item too many from the first side of a folded `zip`.
use differentiate::prelude::*;

#[differentiate]
fn weighted(items: &mut impl Iterator<Item = f64>) -> f64 {
    items.zip([1.0, 2.0]).map(|(a, b)| a * b).sum()
}

fn main() {}
