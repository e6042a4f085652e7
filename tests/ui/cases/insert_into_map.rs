//! A differentiated value inserted into a map.
use differentiate::prelude::*;

#[differentiate]
fn f(x: f64) -> f64 {
    let mut map = std::collections::HashMap::new();
    map.insert(0, x);
    map[&0]
}

fn main() {}
