//! Differentiated values collected into a map.
use differentiate::prelude::*;

#[differentiate]
fn f(x: &[f64]) -> f64 {
    let entries = x.iter().copied().enumerate();
    let map = entries.collect::<std::collections::BTreeMap<usize, f64>>();
    map[&0]
}

fn main() {}
