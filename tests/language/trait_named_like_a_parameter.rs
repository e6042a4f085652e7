//! The type parameters of generated code leave a trait named `T` visible.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, 0.7];

#[differentiate]
trait T { fn scaled(&self, a: f64) -> f64; }

struct Square;

#[differentiate]
impl T for Square { fn scaled(&self, a: f64) -> f64 { a * a } }

#[differentiate]
fn apply(object: &dyn T, a: f64) -> f64 { object.scaled(a) }

#[differentiate]
pub fn f(x: &[f64]) -> f64 { apply(&Square, x[0]) * x[1] }
