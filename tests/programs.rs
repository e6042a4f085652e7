//! Ordinary Rust programs in all three modes, judged against finite differences.
//!
//! This crate poses as `differentiate`, so the unchanged programs import the prelude below, which
//! puts `second_order` on every attribute.

extern crate differentiate as library;
extern crate self as differentiate;

pub use library::*;

pub mod prelude {
    // The library's prelude also has its crate under this name, which this one must hide.
    pub use crate as differentiate;
    pub use always_second_order::differentiate;
    pub use library::prelude::*;
}

mod support;

macro_rules! judge {
    ($program:ident, smooth) => {
        judge!($program, kinked);

        /// The reference differences the gradient, which `reverse` ties to the plain function.
        #[test]
        fn second() {
            use crate::support::{assert_within, numeric_jvp, uneven};

            let direction = uneven(X.len());
            let want = numeric_jvp(|x| f::grad(x), X, &direction);
            assert_within(&f::hvp(X, &direction), &want, 1e-5);
        }
    };
    ($program:ident, $kind:ident) => {
        use crate::support::{assert_close, assert_same, axis, scaled};
        use $program::{X, f};

        #[test]
        fn reverse() {
            let want = expected_gradient!($program, $kind);
            // The second call runs on the memory that the first one left behind.
            for _ in 0..2 {
                let (value, gradient): (f64, Vec<f64>) = f::value_and_grad(X);
                assert_same(&[value], &[f(X)]);
                assert_close(&gradient, &want);
            }

            let mut sum = want.clone();
            f::grad_into(X, &mut sum[..]);
            assert_close(&sum, &scaled(&want, 2.0));

            let (_, pullback) = f::vjp(X);
            assert_close(&pullback(2.0), &scaled(&want, 2.0));
            assert_close(&pullback(1.0), &want);
        }

        #[cfg(feature = "inspect")]
        #[test]
        fn trace() {
            crate::support::assert_sound(&f::trace(X), &expected_gradient!($program, $kind));
        }

        #[test]
        fn forward() {
            let partial = |i| {
                let (value, tangent): (f64, f64) = f::jvp(X, &axis(X.len(), i));
                assert_same(&[value], &[f(X)]);
                tangent
            };
            let gradient: Vec<f64> = (0..X.len()).map(partial).collect();
            assert_close(&gradient, &expected_gradient!($program, $kind));
        }
    };
}

#[path = "support/programs.rs"]
mod programs;
