//! An annotated trait, implemented for a slice.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, 0.7];

#[differentiate]
trait Moments {
    fn moment(&self, about: f64) -> f64;
    fn energy(&self) -> f64 { self.moment(0.0) }
    #[differentiate(skip)]
    fn size(&self) -> usize;
}

#[differentiate]
impl Moments for [f64] {
    fn moment(&self, about: f64) -> f64 { self.iter().map(|a| (a - about).powi(2)).sum() }
    #[differentiate(skip)]
    fn size(&self) -> usize { self.len() }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let products = vec![x[0] * x[1], x[1]];
    x.moment(x[0]) * products.energy() / X.size() as f64
}
