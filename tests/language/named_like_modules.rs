//! Functions that are imported, or declared, beside a module of their name.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3];

mod bump {
    use differentiate::prelude::*;

    #[differentiate]
    pub fn bump(x: f64) -> f64 { (-x * x).exp() }

    #[differentiate]
    pub fn two_bumps(x: f64) -> f64 { bump(x) + self::bump(x - 1.0) }
}
pub use self::bump::{bump, two_bumps};

mod ripple {
    use differentiate::prelude::*;

    #[differentiate]
    pub fn ripple(x: f64) -> f64 { super::bump(x) * x.sin() }
}
pub use self::ripple::*;

#[differentiate]
fn twice(g: impl Fn(f64) -> f64, x: f64) -> f64 { g(g(x)) }

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    bump(x[0]) * two_bumps(x[1]) + bump::bump(x[1]) * ripple(x[0]) + twice(bump, x[0])
}
