//! Where the plain function panics, so does its gradient, and nowhere else.

use crate::support::{assert_close, numeric_gradient, panics::panic_of};
use differentiate::prelude::*;

macro_rules! assert_panics {
    ($f:ident($($argument:expr),*)) => {
        assert_fast!($f);
        let plain = panic_of(|| $f($($argument),*));
        assert_eq!(panic_of(|| $f::grad($($argument),*)).message, plain.message);
    };
}

#[differentiate]
fn skipped(x: &[f64]) -> f64 {
    (0..x.len()).map(|i| x[i.wrapping_sub(1)]).skip(1).sum()
}

#[differentiate]
fn stepped_over(x: &[f64]) -> f64 {
    (0..=x.len()).map(|i| x[i]).step_by(2).sum()
}

#[test]
fn in_an_item_that_is_dropped() {
    assert_panics!(skipped(&[1.0, 2.0]));
    assert_panics!(stepped_over(&[1.0, 2.0, 3.0]));
}

#[differentiate]
fn reserving(x: &[f64]) -> f64 {
    let mut gaps = Vec::with_capacity(x.len().wrapping_sub(1));
    gaps.extend(x.windows(2).map(|pair| pair[1] - pair[0]));
    gaps.iter().sum()
}

#[test]
fn for_a_capacity_that_cannot_be() {
    assert_panics!(reserving(&[]));
}

#[differentiate]
fn hashed(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() {
        assert!(i.wrapping_mul(usize::MAX / 8 * 5) < usize::MAX / 2);
        total += x[i];
    }
    total
}

#[test]
fn in_a_turn_between_two_that_pass() {
    assert_panics!(hashed(&[1.0, 2.0, 3.0]));
}

#[differentiate]
fn quotient(x: f64, a: i32, b: i32) -> f64 {
    x * (a / b) as f64
}

#[differentiate]
fn remainder(x: f64, a: i8, b: i8) -> f64 {
    x * (a % b) as f64
}

#[test]
fn at_the_least_integer_over_minus_one() {
    assert_panics!(quotient(1.0, i32::MIN, -1));
    assert_panics!(remainder(1.0, i8::MIN, -1));
}

#[differentiate]
fn overflowing(x: f64, operation: usize, a: i8, b: i8) -> f64 {
    let result = match operation {
        0 => a + b,
        1 => a - b,
        2 => a * b,
        3 => -a,
        4 => a << b,
        5 => a.abs(),
        6 => a.pow(b as u32),
        _ => [a, b].iter().sum(),
    };
    x * result as f64
}

/// `.ci/run` runs this with overflow checks and without.
#[test]
fn at_an_overflow_if_the_build_checks_for_it() {
    assert_fast!(overflowing);
    for operation in 0..8 {
        for (a, b) in [(3, 2), (100, 100), (i8::MIN, 1), (i8::MIN, -1)] {
            let plain = std::panic::catch_unwind(|| overflowing(1.0, operation, a, b));
            let slope = std::panic::catch_unwind(|| overflowing::grad(1.0, operation, a, b));
            assert_eq!(
                slope.ok(),
                plain.ok(),
                "operation {operation} on {a} and {b}"
            );
        }
    }
}

#[differentiate]
fn guarded_differences(x: &[f64], steps: usize) -> f64 {
    let (n, mut total) = (x.len(), 0.0);
    let mut differences = vec![0.0; n.saturating_sub(1)];
    for step in 0..steps {
        if n > 1 {
            for k in 0..n - 1 {
                differences[k] = (x[k + 1] - x[k]) * step as f64;
            }
            total += differences.iter().map(|d| d * d).sum::<f64>();
        }
    }
    total
}

#[differentiate]
fn limited_windows(x: &[f64], width: usize, limit: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() - width {
        for j in 1..width {
            total += (0..j.min(limit)).fold(0.0, |state: f64, k| (state + x[i + k]).tanh());
        }
    }
    total
}

#[test]
fn not_for_a_length_that_is_never_used() {
    assert_fast!(guarded_differences);
    assert!(guarded_differences::grad(&[], 3).is_empty());

    assert_fast!(limited_windows);
    let x = crate::numbers();
    let want = numeric_gradient(|x| limited_windows(x, 4, usize::MAX), &x);
    assert_close(&limited_windows::grad(&x, 4, usize::MAX), &want);
}

#[differentiate]
fn counted_past_the_end(x: &[f64]) -> f64 {
    x[0] * f64::from((250u8..).nth(x.len()).unwrap())
}

/// CI also runs this with overflow checks on.
#[test]
fn for_a_count_that_overflows_among_skipped_items() {
    assert_fast!(counted_past_the_end);
    let x = [1.0; 10];
    let plain = std::panic::catch_unwind(|| counted_past_the_end(&x)).ok();
    let value = std::panic::catch_unwind(|| counted_past_the_end::value_and_grad(&x).0).ok();
    assert_eq!(value, plain);
}

/// Divides by zero from 4 on.
fn descend(steps: usize, start: usize) -> usize {
    if steps == 0 {
        12 / 4usize.saturating_sub(start)
    } else {
        descend(steps - 1, start)
    }
}

#[differentiate]
fn every_third(x: &[f64]) -> f64 {
    let counts = (0..x.len()).map(|k| descend(k, k)).step_by(3).take(2);
    x[0] * counts.sum::<usize>() as f64
}

#[differentiate]
fn scaled(x: &mut [f64]) -> f64 {
    for k in 0..x.len() {
        x[k] *= descend(k, k) as f64;
    }
    x[0]
}

#[test]
fn in_a_recursive_callee_only_where_it_runs() {
    assert_eq!(every_third::grad(&[1.0; 6])[0], 15.0);

    let mut x = [1.0; 6];
    let call = std::panic::AssertUnwindSafe(|| scaled::grad(&mut x));
    assert!(std::panic::catch_unwind(call).is_err());
    assert_eq!(x, [3.0, 4.0, 6.0, 12.0, 1.0, 1.0]);
}
