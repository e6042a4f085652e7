//! What the tests of the fast path share.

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

/// With `fast:`, the fast path must also take the program.
macro_rules! judge_at {
    (fast: $x:expr) => {
        judge_at!($x);

        #[test]
        fn is_fast() {
            judge!(f, *$x);
        }
    };
    ($x:expr) => {
        #[test]
        fn agrees() {
            use crate::support::{assert_close, assert_same, numeric_gradient};

            crate::support::assert_no_bug(f::FAST_PATH);
            let (value, gradient) = f::value_and_grad($x);
            assert_same(&[value, f::vjp($x).0], &[f($x); 2]);
            assert_close(&gradient, &numeric_gradient(f, $x));
            assert_close(&f::vjp($x).1(1.0), &gradient);
        }
    };
}

/// Distinct numbers between 0.1 and 0.9. No number of lanes divides 37.
pub fn numbers() -> Vec<f64> {
    (0..37)
        .map(|k| 0.5 + 0.4 * (1.7 * f64::from(k) + 0.3).sin())
        .collect()
}
