use differentiate::prelude::*;

#[derive(Differentiable)]
pub struct Spring {
    pub stiffness: f64,
    pub rest: f64,
}

/// The macro cannot see the types of fields, so an operator on one is a call that rustc resolves.
#[differentiate(wrt(spring))]
pub fn force(spring: &Spring, length: f64) -> f64 {
    let stretch = length - spring.rest;
    spring.stiffness * stretch
}
