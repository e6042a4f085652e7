//! Constant trait objects that are written where they are used: in an argument, or in a branch.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3];

#[differentiate]
trait Claim {
    fn pays(&self, spot: f64) -> f64;
}

struct Power(f64);

#[differentiate]
impl Claim for Power {
    fn pays(&self, spot: f64) -> f64 { spot.powf(self.0) }
}

struct Logarithm;

#[differentiate]
impl Claim for Logarithm {
    fn pays(&self, spot: f64) -> f64 { spot.ln() }
}

#[differentiate]
fn of_boxes(book: &[Box<dyn Claim>], spot: f64) -> f64 { book.iter().map(|claim| claim.pays(spot)).sum() }

#[differentiate]
fn of_references(book: &[&dyn Claim], spot: f64) -> f64 { book.iter().map(|claim| claim.pays(spot)).product() }

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let chosen: &dyn Claim = if x[0] < x[1] { &Power(1.5) } else { &Logarithm };
    chosen.pays(x[0])
        * of_boxes(&[Box::new(Power(2.0)), Box::new(Logarithm)], x[1])
        * of_references(&[&Logarithm, &Power(3.0)], x[0])
}
