//! Differentiated values accumulated in a HashMap through the entry interface.
use differentiate::prelude::*;
use std::collections::HashMap;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut groups: HashMap<usize, f64> = HashMap::new();
    for (i, v) in x.iter().enumerate() {
        *groups.entry(i % 2).or_insert(1.0) *= v;
    }
    groups[&0] + groups[&1].sin()
}

fn main() {}
