//! How a crate is laid out does not decide whether it is fast.

mod macros;
mod shapes;

use crate::numbers;
use crate::support::{assert_close, numeric_gradient, uneven};
use differentiate::prelude::*;
use exports::{Vector, *};

mod exports {
    pub use super::shapes::{Point as Vector, Potential, Well, weight};
}

mod special {
    use differentiate::prelude::*;

    /// Solves `w * w * w + w == x`.
    pub fn root(x: f64) -> f64 {
        (0..40).fold(x, |w, _| w - (w * w * w + w - x) / (3.0 * w * w + 1.0))
    }

    #[derivative(of = root, result = w, second_order)]
    pub fn root_slope(_x: f64, w: f64) -> f64 {
        1.0 / (3.0 * w * w + 1.0)
    }
}

#[differentiate]
fn pair_sum<P: Potential + Differentiable>(potential: &P, x: &[f64]) -> f64 {
    let point = |k: usize| Vector::new(x[k], x[k + 1]) * weight(k);
    (1..x.len() - 1)
        .map(|k| potential.between(point(k), point(k - 1)))
        .sum()
}

#[differentiate]
fn energy(well: &Well, x: &[f64]) -> f64 {
    pair_sum(well, x)
}

#[test]
fn through_traits_operators_and_private_fields() {
    assert_fast!(energy);
    let (well, x) = (Well::of_depth(1.5), numbers());
    let (by_well, by_x) = energy::grad(&well, &x);
    assert_close(&by_x, &numeric_gradient(|x| energy(&well, x), &x));
    assert_close(&[by_well.depth], &[energy(&Well::of_depth(1.0), &x)]);
}

macro_rules! judge_twice {
    ($f:ident) => {
        judge!($f, numbers());
        let (x, direction) = (numbers(), uneven(37));
        let along = |x: &[f64]| $f::jvp(x, &direction).1;
        assert_close(&$f::hvp(&x, &direction), &numeric_gradient(along, &x));
    };
}

#[differentiate(second_order)]
fn roots(x: &[f64]) -> f64 {
    x.windows(2)
        .map(|pair| special::root(pair[0] * pair[1]).sin())
        .sum()
}

#[test]
fn through_a_rule() {
    judge_twice!(roots);
}

#[cfg(feature = "libm")]
mod with_libm {
    use super::*;

    #[differentiate(second_order)]
    fn likelihood(x: &[f64]) -> f64 {
        let term =
            |pair: &[f64]| libm::lgamma(pair[0] + 1.0) * libm::erf(pair[1]) + libm::log1p(pair[0]);
        x.windows(2).map(term).sum()
    }

    #[test]
    fn through_special_functions() {
        judge_twice!(likelihood);
    }
}

#[cfg(not(debug_assertions))]
#[test]
fn every_obstacle_is_named_with_its_line() {
    let obstacles = Vec::from_iter(blocked::FAST_PATH.unwrap_err().lines());
    let at = |line| format!("whole_crate/mod.rs:{}: ", FIRST_LINE + line);
    assert_eq!(obstacles.len(), 2, "{obstacles:?}");
    assert!(
        obstacles[0].contains(&at(4)) && obstacles[0].contains("Cell::new"),
        "{obstacles:?}"
    );
    assert!(
        obstacles[1].contains(&at(5)) && obstacles[1].contains("process::id"),
        "{obstacles:?}"
    );
}

#[cfg(not(debug_assertions))]
const FIRST_LINE: u32 = line!();
#[cfg(not(debug_assertions))]
#[differentiate]
fn blocked(x: f64) -> f64 {
    let count = std::cell::Cell::new(1u32);
    let id = std::process::id();
    x * f64::from(count.get() + id)
}
