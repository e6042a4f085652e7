//! The fast path, on inputs long enough to fill its lanes. With debug assertions the same tests
//! judge the general path; `cargo test --profile fast-path` turns them off.

#[path = "../support/mod.rs"]
mod support;

/// Checks `f(x: &[f64])` against finite differences, and that the fast path does the work itself.
macro_rules! judge {
    ($f:ident, $x:expr) => {{
        let x: &[f64] = &$x;
        let (value, gradient) = $f::value_and_grad(x);
        crate::support::assert_same(&[value], &[$f(x)]);
        crate::support::assert_close(&gradient, &crate::support::numeric_gradient($f, x));
        let direction = crate::support::uneven(x.len());
        let along = gradient
            .iter()
            .zip(&direction)
            .map(|(slope, step)| slope * step);
        crate::support::assert_close(&[$f::jvp(x, &direction).1], &[along.sum()]);
        #[cfg(not(debug_assertions))]
        {
            assert_eq!($f::FAST_PATH, Ok(()));
            assert!(
                $f::__fast_gradient(&x, &mut vec![0.0; x.len()]).is_some(),
                "it gave up"
            );
        }
    }};
}

/// Asserts that a function has a fast path, where any can.
macro_rules! assert_fast {
    ($f:ident) => {
        assert_eq!(
            $f::FAST_PATH.err().filter(|_| cfg!(not(debug_assertions))),
            None
        );
    };
}

mod budget;
mod callers;
mod collections;
mod const_parameters;
mod corners;
mod edges;
mod extremes;
mod generics;
mod handing_over;
mod language;
mod library;
mod loops;
mod macros;
mod memory;
mod nests;
mod objects;
mod one_pass;
mod places;
mod recursion;
mod rows;
mod rules;
mod segments;
mod sequences;
mod signatures;
mod std_traits;
mod temporaries;
mod variants;
mod whole_crate;

/// Distinct numbers between 0.1 and 0.9. No number of lanes divides 37.
fn numbers() -> Vec<f64> {
    (0..37)
        .map(|k| 0.5 + 0.4 * (1.7 * f64::from(k) + 0.3).sin())
        .collect()
}
