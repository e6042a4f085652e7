//! Ordinary Rust programs in reverse and forward mode, judged against finite differences.

mod support;

macro_rules! judge {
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
