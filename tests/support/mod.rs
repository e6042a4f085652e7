//! Finite differences and comparisons. No expected value here comes from the library under test.
#![allow(dead_code, reason = "each test binary uses a part of this module")]

pub mod panics;

/// The derivative of `g` at 0: a central difference with one Richardson step.
pub fn slope(g: impl Fn(f64) -> f64) -> f64 {
    let central = |h: f64| (g(h) - g(-h)) / (2.0 * h);
    (4.0 * central(5e-5) - central(1e-4)) / 3.0
}

/// The point `x + t * direction`.
pub fn moved(x: &[f64], direction: &[f64], t: f64) -> Vec<f64> {
    x.iter().zip(direction).map(|(x, v)| x + t * v).collect()
}

/// The `i`th unit vector of length `len`.
pub fn axis(len: usize, i: usize) -> Vec<f64> {
    (0..len).map(|j| f64::from(i == j)).collect()
}

/// A fixed vector without zeros or repeated entries.
pub fn uneven(len: usize) -> Vec<f64> {
    (0..len).map(|i| 0.3 * (1.0 + i as f64).sin()).collect()
}

pub fn scaled(x: &[f64], factor: f64) -> Vec<f64> {
    x.iter().map(|x| factor * x).collect()
}

pub fn numeric_gradient(f: impl Fn(&[f64]) -> f64, x: &[f64]) -> Vec<f64> {
    let partial = |i| slope(|t| f(&moved(x, &axis(x.len(), i), t)));
    (0..x.len()).map(partial).collect()
}

/// The derivative of each output of `f` along `direction`.
pub fn numeric_jvp(f: impl Fn(&[f64]) -> Vec<f64>, x: &[f64], direction: &[f64]) -> Vec<f64> {
    let output = |i: usize| slope(|t| f(&moved(x, direction, t))[i]);
    (0..f(x).len()).map(output).collect()
}

/// One row per output of `f`, row after row.
pub fn numeric_jacobian(f: impl Fn(&[f64]) -> Vec<f64>, x: &[f64]) -> Vec<f64> {
    let row = |i: usize| numeric_gradient(|x| f(x)[i], x);
    (0..f(x).len()).flat_map(row).collect()
}

/// Differences of differences, row after row: good to about six digits.
pub fn numeric_hessian(f: impl Fn(&[f64]) -> f64, x: &[f64]) -> Vec<f64> {
    numeric_jacobian(|x| numeric_gradient(&f, x), x)
}

/// Compares entry by entry, with a tolerance relative to the largest expected entry.
#[track_caller]
pub fn assert_within(got: &[f64], want: &[f64], tolerance: f64) {
    let finite = want.iter().filter(|w| w.is_finite());
    let scale = finite.fold(1e-3_f64, |largest, w| largest.max(w.abs()));
    let close = |(g, w): (&f64, &f64)| g == w || (g - w).abs() <= tolerance * scale;
    let holds = got.len() == want.len() && got.iter().zip(want).all(close);
    assert!(holds, "got {got:?}, want {want:?}");
}

/// Equal as far as finite differences can tell.
#[track_caller]
pub fn assert_close(got: &[f64], want: &[f64]) {
    assert_within(got, want, 1e-6);
}

/// Equal up to rounding.
#[track_caller]
pub fn assert_same(got: &[f64], want: &[f64]) {
    assert_within(got, want, 1e-12);
}

/// A trace must have the gradient of its inputs, and has lost an edge if a node with a gradient leads nowhere.
#[cfg(feature = "inspect")]
#[track_caller]
pub fn assert_sound(trace: &differentiate::inspect::Trace, want: &[f64]) {
    let nodes = trace.nodes();
    let inputs = nodes[..want.len()].iter();
    let gradient: Vec<f64> = inputs.map(|x| x.gradient()[0]).collect();
    assert_close(&gradient, want);

    let mut is_used = vec![false; nodes.len()];
    let operands = nodes.iter().flat_map(|node| node.operands());
    for &source in operands.flat_map(|operand| operand.sources()) {
        is_used[source] = true;
    }
    let has_gradient = |at: &usize| nodes[*at].gradient().iter().any(|&d| d != 0.0);
    let mut ends = (0..nodes.len())
        .filter(|&at| !is_used[at])
        .filter(has_gradient);
    assert_eq!(ends.nth(1), None, "{trace}");
    assert!(trace.to_svg().contains("<rect x="));
}

/// A fault of the optimiser's costs a user only speed, but fails a test.
#[track_caller]
pub fn assert_no_bug(fast_path: Result<(), &str>) {
    assert!(
        !fast_path.is_err_and(|reason| reason.contains("has a bug")),
        "{fast_path:?}"
    );
}
