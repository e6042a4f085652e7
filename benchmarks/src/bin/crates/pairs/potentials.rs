//! One pair potential, offered in several ways.

use differentiate::prelude::*;
use num_traits::Float;

#[differentiate]
pub fn morse<T: Float>(distance: T) -> T {
    let well = T::one() - (T::one() - distance).exp();
    well * well
}

#[differentiate]
pub trait Potential {
    fn at(&self, distance: f64) -> f64;
}

#[derive(Differentiable)]
pub struct Morse {
    pub depth: f64,
}

#[differentiate]
impl Potential for Morse {
    fn at(&self, distance: f64) -> f64 {
        self.depth * morse(distance)
    }
}

pub fn squashed(x: f64) -> f64 {
    x.atan()
}

#[derivative(of = squashed)]
pub fn slope_of_squashed(x: f64) -> f64 {
    1.0 / (1.0 + x * x)
}
