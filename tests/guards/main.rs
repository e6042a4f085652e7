//! Mistakes that no type shows: the derivative panics where it would otherwise be wrong.

#[path = "../support/mod.rs"]
mod support;

/// Each body is right in every mode.
macro_rules! right {
    ($($name:ident: |$x:ident| { $($body:tt)* })*) => {$(
        #[test]
        fn $name() {
            #[differentiate(second_order)]
            fn f($x: &[f64]) -> f64 { $($body)* }

            let x = crate::support::uneven(6);
            let want = crate::support::numeric_gradient(f, &x);
            let (value, gradient) = f::value_and_grad(&x);
            crate::support::assert_same(&[value], &[f(&x)]);
            crate::support::assert_close(&gradient, &want);
            let forward: Vec<f64> = (0..6).map(|i| f::jvp(&x, &crate::support::axis(6, i)).1).collect();
            crate::support::assert_close(&forward, &want);
            crate::support::assert_within(&f::hvp(&x, &x), &crate::support::numeric_jvp(|x| f::grad(x), &x, &x), 1e-5);
        }
    )*};
}

mod aliases;
mod borrows;
mod builders;
mod callables;
mod clones;
mod closures;
mod copies;
mod elements;
mod iterators;
mod macros;
mod maps;
mod namesakes;
mod order;
mod references;
mod temporaries;
mod text;
mod tuples;
mod unseen;
mod variants;

use differentiate::prelude::*;
use support::panics::panic_of;

#[track_caller]
fn assert_refused<R>(action: impl FnOnce() -> R, expected: &[&str]) {
    let message = panic_of(action).message;
    for part in expected {
        assert!(message.contains(part), "no `{part}` in: {message}");
    }
}

#[differentiate]
trait Shape {
    fn size(&self) -> f64;
    fn mapped(&self, by: impl Fn(f64) -> f64) -> f64;
    fn folded<G: FnMut(f64, f64) -> f64>(&self, by: G) -> f64;
    fn erased(&self, by: &dyn Fn(f64) -> f64) -> f64;
}

#[derive(Clone, Copy, Differentiable)]
struct Square(f64);

#[differentiate]
impl Shape for Square {
    fn size(&self) -> f64 {
        self.0
    }

    fn mapped(&self, by: impl Fn(f64) -> f64) -> f64 {
        by(self.0)
    }

    fn folded<G: FnMut(f64, f64) -> f64>(&self, mut by: G) -> f64 {
        by(self.0, self.0)
    }

    fn erased(&self, by: &dyn Fn(f64) -> f64) -> f64 {
        by(self.0)
    }
}

impl Square {
    fn size(&self) -> f64 {
        self.0 * self.0
    }

    fn mapped(&self, by: impl Fn(f64) -> f64) -> f64 {
        by(self.0 * self.0)
    }
}

#[test]
fn a_plain_method_hides_a_trait_method() {
    #[differentiate]
    fn area(side: f64) -> f64 {
        Square(side).size()
    }
    let expected = [
        "main.rs",
        "Square::size` has no derivative",
        "add #[differentiate]",
    ];
    assert_refused(|| area::grad(3.0), &expected);
    assert_refused(|| area::jvp(3.0, 1.0), &expected);
}

#[test]
fn a_plain_method_hides_a_trait_method_that_takes_a_closure() {
    #[differentiate]
    fn doubled_area(side: f64) -> f64 {
        Square(side).mapped(|area| 2.0 * area)
    }
    let expected = ["main.rs", "Square::mapped", "add #[differentiate]"];
    assert_refused(|| doubled_area::grad(3.0), &expected);
}

#[test]
fn trait_methods_that_nothing_hides_take_closures() {
    #[differentiate]
    fn polynomial(x: f64) -> f64 {
        Square(x).folded(|a, b| a * b) + Square(x).erased(&|a| 5.0 * a)
    }
    assert_eq!(polynomial::grad(3.0), 11.0);
}

#[test]
fn a_trait_method_on_a_type_without_floats_is_no_mistake() {
    #[differentiate]
    trait Response {
        fn to(&self, input: f64) -> f64;
    }

    #[derive(Differentiable)]
    struct Quadratic;

    #[differentiate]
    impl Response for Quadratic {
        fn to(&self, input: f64) -> f64 {
            input * input
        }
    }

    #[differentiate]
    fn respond(x: f64) -> f64 {
        Quadratic.to(x)
    }
    assert_eq!(respond::grad(3.0), 6.0);
}

mod library {
    #[differentiate::differentiate]
    pub fn activate(v: f64) -> f64 {
        v * v
    }
}

mod shadowing {
    use super::library::*;

    fn activate(v: f64) -> f64 {
        v + 1.0
    }

    #[differentiate::differentiate]
    pub fn activated(x: f64) -> f64 {
        activate(x)
    }
}

#[test]
fn a_plain_function_shadows_a_glob_import() {
    let expected = ["main.rs", "shadowing::activate`", "add #[differentiate]"];
    assert_refused(|| shadowing::activated::grad(3.0), &expected);
    assert_refused(|| shadowing::activated::jvp(3.0, 1.0), &expected);
}

#[test]
fn a_function_of_the_user_is_named_detach() {
    fn detach(v: f64) -> f64 {
        v * v
    }

    #[differentiate]
    fn cube(x: f64) -> f64 {
        detach(x) * x
    }
    assert_refused(
        || cube::grad(3.0),
        &["for the library's `detach`", "rename it"],
    );
}
