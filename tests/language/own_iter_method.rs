//! A method that returns `impl Iterator` and is called `iter`, beside the one of slices.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3, 0.4];

#[derive(Differentiable)]
struct Diagonal { entries: Vec<f64>, scale: f64 }

#[derive(Differentiable)]
struct System { matrix: Diagonal }

#[differentiate]
impl Diagonal {
    fn iter(&self) -> impl Iterator<Item = f64> + '_ { self.entries.iter().map(|entry| entry * self.scale) }

    fn trace(&self) -> f64 { self.iter().sum() }
}

#[differentiate]
fn determinant(matrix: &Diagonal) -> f64 { matrix.iter().product() }

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let matrix = Diagonal { entries: x.iter().map(|x| x.sin()).collect(), scale: x[0] };
    let squares: f64 = matrix.iter().map(|entry| entry * entry).sum();
    let system = System { matrix };
    let mut total = squares * system.matrix.trace() + determinant(&system.matrix);
    for entry in system.matrix.iter() {
        total *= entry;
    }
    total
}
