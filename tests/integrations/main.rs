//! Other crates' types and functions in all three modes, judged against finite differences.
#![allow(
    clippy::op_ref,
    clippy::needless_range_loop,
    reason = "the programs try each way of writing a thing"
)]

#[path = "../support/mod.rs"]
mod support;

/// Declares each `fn name(x)` with `second_order`, and a test of it at the point `X`.
macro_rules! programs {
    ($(fn $name:ident($x:ident) $body:block)*) => {$(
        #[differentiate(second_order)]
        fn $name($x: &[f64]) -> f64 $body
    )*
        mod programs {$(
            #[test]
            fn $name() {
                crate::judge(super::X, super::$name, super::$name::value_and_grad, super::$name::jvp, super::$name::hvp);
                #[cfg(feature = "inspect")]
                crate::support::assert_sound(&super::$name::trace(super::X), &super::$name::grad(super::X));
            }
        )*}
    };
}

#[cfg(feature = "argmin")]
mod argmin;
#[cfg(feature = "num-complex")]
mod complex;
#[cfg(feature = "libm")]
mod libm;
#[cfg(all(feature = "nalgebra", feature = "ndarray", feature = "tensor"))]
mod matrix_files;
#[cfg(feature = "nalgebra")]
mod nalgebra;
mod namesakes;
#[cfg(feature = "ndarray")]
mod ndarray;

#[track_caller]
fn judge(
    x: &[f64],
    plain: fn(&[f64]) -> f64,
    value_and_grad: fn(&[f64]) -> (f64, Vec<f64>),
    jvp: fn(&[f64], &[f64]) -> (f64, f64),
    hvp: fn(&[f64], &[f64]) -> Vec<f64>,
) {
    use support::*;

    let (want, (value, gradient)) = (numeric_gradient(plain, x), value_and_grad(x));
    assert!(
        want.iter().any(|slope| slope.abs() > 1e-3),
        "the program is flat"
    );
    assert_same(&[value], &[plain(x)]);
    assert_close(&gradient, &want);

    let pushed: Vec<f64> = (0..x.len()).map(|i| jvp(x, &axis(x.len(), i)).1).collect();
    assert_close(&pushed, &want);

    let direction = uneven(x.len());
    assert_within(
        &hvp(x, &direction),
        &numeric_jvp(|x| value_and_grad(x).1, x, &direction),
        1e-5,
    );
}
