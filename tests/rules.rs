//! `#[derivative(of = ..)]`.

mod support;

use differentiate::prelude::*;
use num_traits::Float;
use support::panics::panic_of;
use support::{assert_close, assert_within, numeric_gradient, numeric_hessian, numeric_jacobian};

const X: &[f64] = &[0.3, 1.2, 0.7];

/// Compares reverse and forward mode with differences of the plain function.
macro_rules! assert_first_order {
    ($f:ident) => {
        let want = numeric_gradient($f, X);
        assert_close(&$f::grad(X), &want);
        let slopes: Vec<f64> = (0..X.len())
            .map(|i| $f::jvp(X, &support::axis(X.len(), i)).1)
            .collect();
        assert_close(&slopes, &want);
    };
}

macro_rules! assert_second_order {
    ($f:ident) => {
        assert_first_order!($f);
        assert_within($f::hessian(X).as_slice(), &numeric_hessian($f, X), 1e-5);
    };
}

/// Stands for another crate: nothing here is annotated.
mod foreign {
    pub fn gudermannian(x: f64) -> f64 {
        x.sinh().atan()
    }

    pub trait Special {
        fn scaled_cube(self, scale: Self) -> Self;
    }

    impl Special for f64 {
        fn scaled_cube(self, scale: f64) -> f64 {
            scale * self.powi(3)
        }
    }

    pub trait Statistics {
        fn product(&self) -> f64;
    }

    impl Statistics for [f64] {
        fn product(&self) -> f64 {
            self.iter().product()
        }
    }
}

mod rules {
    use super::foreign::{self, Special, Statistics};
    use differentiate::prelude::*;

    #[derivative(of = foreign::gudermannian)]
    pub fn gudermannian_slope(x: f64) -> f64 {
        x.cosh().recip()
    }

    #[derivative(of = f64::scaled_cube)]
    pub fn scaled_cube_rule(x: f64, scale: f64) -> (f64, f64) {
        (3.0 * scale * x * x, x.powi(3))
    }

    #[derivative(of = <[f64]>::product, vjp)]
    pub fn product_rule(factors: &[f64]) -> (f64, impl Fn(f64) -> Vec<f64>) {
        let (product, factors) = (factors.product(), factors.to_vec());
        (product, move |d| {
            factors.iter().map(|x| d * product / x).collect()
        })
    }
}

fn lambert_w(x: f64) -> f64 {
    (0..50).fold(x.ln_1p(), |w, _| w - (w - x * (-w).exp()) / (1.0 + w))
}

#[derivative(of = lambert_w, result = w)]
fn lambert_w_slope(_x: f64, w: f64) -> f64 {
    (-w).exp() / (1.0 + w)
}

#[test]
fn a_scalar_rule_that_uses_the_result_serves_every_mode() {
    #[differentiate(second_order)]
    fn f(x: &[f64]) -> f64 {
        lambert_w(x[0] * x[1]) * lambert_w(x[2])
    }

    assert_second_order!(f);
    assert_eq!(lambert_w::grad(0.0), 1.0);
}

#[test]
fn a_generic_scalar_rule_with_constant_parameters() {
    fn monomial<T: Float>(x: T, degree: i32, scale: T) -> T {
        scale * x.powi(degree)
    }

    #[derivative(of = monomial, wrt(x))]
    fn monomial_slope<T: Float>(x: T, degree: i32, scale: T) -> T {
        scale * T::from(degree).unwrap() * x.powi(degree - 1)
    }

    #[differentiate(second_order)]
    fn f(x: &[f64]) -> f64 {
        monomial(x[0] + x[1], 3, 2.0) * x[2]
    }

    assert_second_order!(f);
    assert_eq!(monomial::grad(2.0_f32, 3, 1.0), 12.0);
}

#[test]
fn a_first_order_rule_may_call_plain_functions() {
    fn integral(x: f64) -> f64 {
        x.sin()
    }

    fn integrand(x: f64) -> f64 {
        x.cos()
    }

    #[derivative(of = integral, first_order)]
    fn integral_slope(x: f64) -> f64 {
        integrand(x)
    }

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        integral(x[0] * x[1]) + x[2]
    }

    assert_first_order!(f);
}

#[test]
fn rules_for_another_crate_are_imported() {
    use foreign::Special;
    use rules::{gudermannian, scaled_cube_rule};

    #[differentiate(second_order)]
    fn f(x: &[f64]) -> f64 {
        gudermannian(x[0] * x[1]).scaled_cube(x[2])
    }

    assert_second_order!(f);
}

#[test]
fn a_reverse_rule_panics_in_forward_mode() {
    use foreign::Statistics;
    use rules::product_rule;

    #[differentiate]
    fn f(x: &[f64]) -> f64 {
        x.product() * x[0]
    }

    assert_close(&f::grad(X), &numeric_gradient(f, X));
    let message = panic_of(|| f::jvp(X, X)).message;
    for word in ["product", "forward", "#[differentiate]"] {
        assert!(message.contains(word), "{message}");
    }
}

#[test]
fn a_forward_rule_panics_in_reverse_mode() {
    fn powers(x: f64, count: i32) -> Vec<f64> {
        (1..=count).map(|n| x.powi(n)).collect()
    }

    #[derivative(of = powers, jvp)]
    fn powers_jvp(x: f64, count: i32, dx: f64) -> (Vec<f64>, Vec<f64>) {
        let slopes = (1..=count).map(|n| f64::from(n) * x.powi(n - 1) * dx);
        (powers(x, count), slopes.collect())
    }

    #[differentiate]
    fn f(x: &[f64]) -> Vec<f64> {
        powers(x[0] * x[1] + x[2], 5)
    }

    assert_close(f::jacobian(X).as_slice(), &numeric_jacobian(f, X));
    assert!(panic_of(|| f::vjp(X).0).message.contains("reverse"));
}

#[derive(Clone, Differentiable)]
struct Diagonal {
    entries: Vec<f64>,
}

fn solve(matrix: &Diagonal, right: &[f64]) -> Vec<f64> {
    right
        .iter()
        .zip(&matrix.entries)
        .map(|(b, a)| b / a)
        .collect()
}

type SolveGradient = (Gradient<Diagonal>, Vec<f64>);

#[derivative(of = solve, vjp, jvp = solve_jvp, second_order)]
fn solve_vjp(matrix: &Diagonal, right: &[f64]) -> (Vec<f64>, impl Fn(Vec<f64>) -> SolveGradient) {
    let (matrix, solution) = (matrix.clone(), solve(matrix, right));
    (solution.clone(), move |cotangent| {
        let d_right = solve(&matrix, &cotangent);
        let entries = d_right.iter().zip(&solution).map(|(d, x)| -d * x).collect();
        (Gradient::<Diagonal> { entries }, d_right)
    })
}

#[differentiate]
fn solve_jvp(
    matrix: &Diagonal,
    right: &[f64],
    d_matrix: &Gradient<Diagonal>,
    d_right: &[f64],
) -> (Vec<f64>, Vec<f64>) {
    let solution = solve(matrix, right);
    let mut change = d_right.to_vec();
    for i in 0..change.len() {
        change[i] -= d_matrix.entries[i] * solution[i];
    }
    let tangent = solve(matrix, &change);
    (solution, tangent)
}

#[test]
fn a_rule_on_structs_and_slices_with_both_modes_gives_second_order() {
    #[differentiate(second_order)]
    fn f(x: &[f64]) -> f64 {
        let matrix = Diagonal {
            entries: vec![x[0] + 1.0, x[1] * x[2]],
        };
        let solution = solve(&matrix, &x[1..]);
        solution[0] * solution[1].sin()
    }

    assert_second_order!(f);
}

#[test]
fn a_rule_that_returns_the_wrong_shape_is_caught() {
    fn total(x: &[f64]) -> f64 {
        x.iter().sum()
    }

    #[derivative(of = total, vjp)]
    fn total_vjp(x: &[f64]) -> (f64, impl Fn(f64) -> Vec<f64>) {
        (total(x), |d| vec![d; 2])
    }

    let message = panic_of(|| total::grad(X)).message;
    assert!(
        message.contains("[2]") && message.contains("[3]"),
        "{message}"
    );
}
