//! A table of plain structs, zipped with the input, in the methods that pass each item to a closure.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, 0.7];

struct Layer { weight: f64 }

const LAYERS: [Layer; 2] = [Layer { weight: 1.5 }, Layer { weight: 2.0 }];

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let folded = LAYERS.iter().zip(x).fold(0.0, |sum, (layer, &a)| sum + a * layer.weight);
    let mut total = 0.0;
    x.iter().zip(&LAYERS).enumerate().for_each(|(i, (a, layer))| total += a * a * layer.weight * x[i]);
    folded * total
}
