//! Floats in errors, and the impls behind trait objects.

#![allow(
    clippy::unnecessary_lazy_evaluations,
    reason = "the lazy form is under test"
)]

use crate::assert_refused;
use differentiate::prelude::*;

#[derive(Debug)]
struct Positive(f64);

#[differentiate]
fn not_positive(x: f64) -> Result<(), Positive> {
    if x > 0.0 { Err(Positive(x)) } else { Ok(()) }
}

#[differentiate]
fn passed_on(x: f64) -> Result<f64, Positive> {
    not_positive(x)?;
    Ok(x)
}

// The fast path keeps the derivative of an error.
#[cfg(debug_assertions)]
#[test]
fn a_float_cannot_be_taken_out_of_an_error() {
    #[differentiate]
    fn reads(x: f64, how: u8) -> f64 {
        match how {
            0 => match not_positive(x) {
                Err(error) => error.0 * x,
                Ok(()) => x,
            },
            1 => passed_on(x).unwrap_or_else(|error| error.0 * x),
            2 => None.ok_or(x).unwrap_or_else(|error| error * x),
            _ => None
                .ok_or_else(|| Positive(x))
                .unwrap_or_else(|error| error.0 * x),
        }
    }

    for how in 0..4 {
        assert_refused(
            || reads::grad(3.0, how),
            &["#[differentiate]", "in an error"],
        );
        assert_refused(|| reads::jvp(3.0, how, 1.0), &["in an error"]);
    }
    assert_eq!(reads::grad(-3.0, 1), 1.0);
}

#[differentiate]
trait Curve {
    fn at(&self, x: f64) -> f64;
}

struct Plain;

impl Curve for Plain {
    fn at(&self, x: f64) -> f64 {
        x * x
    }
}

#[test]
fn an_object_with_a_plain_impl_is_refused() {
    #[differentiate(wrt(x))]
    fn height(curve: &dyn Curve, x: f64) -> f64 {
        curve.at(x)
    }

    assert_refused(
        || height::grad(&Plain, 3.0),
        &["plain impl of `Curve`", "#[differentiate]"],
    );
    assert_refused(|| height::jvp(&Plain, 3.0, 1.0), &["plain impl of `Curve`"]);
}

#[differentiate]
fn halved(x: f64) -> f64 {
    0.5 * x
}

fn unannotated(x: f64) -> f64 {
    x * x
}

const STEPS: [fn(f64) -> f64; 2] = [halved, unannotated];

#[test]
fn a_pointer_to_a_plain_function_is_refused() {
    #[differentiate]
    fn stepped(x: f64, step: usize) -> f64 {
        STEPS[step](x)
    }

    assert_eq!(stepped::grad(3.0, 0), 0.5);
    assert_refused(|| stepped::grad(3.0, 1), &["#[differentiate]", "pointer"]);
}

#[test]
fn a_float_cannot_be_read_back_from_a_key() {
    #[derive(Clone, PartialEq, Differentiable)]
    struct Level(f64);

    impl Eq for Level {}

    impl std::hash::Hash for Level {
        fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
    }

    #[differentiate]
    fn keyed(x: f64) -> f64 {
        let mut map = std::collections::HashMap::new();
        map.insert(Level(x), x);
        map.iter().map(|(key, value)| key.0 * value).sum()
    }

    assert_refused(|| keyed::grad(3.0), &["#[differentiate]", "key"]);
}

// The fast path keeps the derivative of an error.
#[cfg(debug_assertions)]
#[test]
fn an_error_cannot_be_read_through_a_variable() {
    #[differentiate]
    fn reads(x: f64) -> f64 {
        let first = passed_on(x);
        let second = first;
        let read = || second.as_ref().map_or_else(|error| error.0, |_| 1.0);
        if second.is_ok() { x } else { read() * x }
    }

    assert_refused(|| reads::grad(3.0), &["in an error"]);
}
