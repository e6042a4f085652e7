//! Corners of Rust's semantics. Whichever path takes a program must agree with its plain function.
#![allow(
    unused,
    private_interfaces,
    suspicious_double_ref_op,
    clippy::all,
    reason = "the odd ways of writing are what is tested"
)]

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

mod closures;
mod coercions;
mod copies;
mod doubled;
mod escapes;
mod inferred;
mod instances;
mod integers;
mod literals;
mod methods;
mod modules;
mod names;
mod panics;
mod ranges;
mod rules;
mod storage;
#[cfg(feature = "rayon")]
mod threads;
mod unjoined;
