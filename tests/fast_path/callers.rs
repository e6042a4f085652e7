//! General code that calls a function with a fast path.

use crate::support::{
    assert_close, assert_within, numeric_gradient, numeric_hessian, numeric_jacobian, numeric_jvp,
    scaled, uneven,
};
use crate::{memory, numbers};
use differentiate::prelude::*;

#[differentiate(second_order)]
fn pairs(x: &[f64], softening: f64) -> f64 {
    let mut total = 0.0;
    for i in 0..x.len() {
        for j in 0..i {
            total += 1.0 / ((x[i] - x[j]).powi(2) + softening).sqrt();
        }
    }
    total / 100.0
}

/// Its closure keeps it on the general path.
#[differentiate(second_order)]
fn caller(x: &[f64], weight: impl Fn() -> f64) -> f64 {
    let squares: Vec<f64> = x.iter().map(|x| x * x).collect();
    (pairs(&squares, x[0]) * weight()).sin() + pairs(&x[3..], 0.5) * x[1] + pairs(&x[..3], x[2])
}

#[test]
fn a_general_caller_in_every_mode() {
    let (x, v, weight) = (numbers(), uneven(37), || 0.25);
    let plain = |x: &[f64]| caller(x, weight);
    assert_close(&caller::grad(&x, weight), &numeric_gradient(plain, &x));
    assert_close(
        &[caller::jvp(&x, weight, &v).1],
        &numeric_jvp(|x| vec![plain(x)], &x, &v),
    );
    let product = numeric_jvp(|x| caller::grad(x, weight), &x, &v);
    assert_within(&caller::hvp(&x, weight, &v), &product, 1e-5);
    assert!(caller::FAST_PATH.is_err());
    assert_fast!(pairs);
}

#[test]
fn vjp_gives_the_very_bits_of_grad() {
    let x = numbers();
    let ((value, pullback), (same, (by_x, by_softening))) =
        (pairs::vjp(&x, 0.5), pairs::value_and_grad(&x, 0.5));
    assert_eq!(value, same);
    assert_eq!(pullback(1.0), (by_x.clone(), by_softening));
    assert_close(&pullback(-3.0).0, &scaled(&by_x, -3.0));
}

#[test]
fn a_hessian_from_fast_products() {
    let x = &numbers()[..11];
    let all = [x, &[0.5]].concat();
    let want = numeric_hessian(|all| pairs(&all[..11], all[11]), &all);
    assert_within(pairs::hessian(x, 0.5).as_slice(), &want, 1e-4);
}

/// Its result keeps it on the general path.
#[differentiate]
fn summaries(x: &[f64]) -> (f64, Vec<f64>) {
    let total = pairs(&x[9..], 0.5);
    (total, x.iter().map(|x| x * total).collect())
}

#[test]
fn several_directions_at_once() {
    let x = numbers();
    let want = numeric_jacobian(|x| [vec![summaries(x).0], summaries(x).1].concat(), &x);
    assert_close(summaries::jacobian(&x).as_slice(), &want);
}

#[differentiate]
fn roots(x: &[f64]) -> f64 {
    x.iter().map(|x| x.sqrt()).sum()
}

#[differentiate]
fn switched(x: &[f64], weight: impl Fn() -> f64) -> f64 {
    roots(x) * weight() + x[0]
}

#[test]
fn a_zero_seed_beats_an_infinite_gradient() {
    let mut want = vec![0.0; 300];
    want[0] = 1.0;
    assert_eq!(switched::grad(&[0.0; 300], || 0.0), want);
    assert_eq!(switched::grad(&[0.0; 300], || 1.0), [f64::INFINITY; 300]);
}

#[derive(Differentiable)]
struct Table {
    rows: Vec<Vec<f64>>,
}

#[differentiate]
fn window(signal: &[f64], kernel: &[f64]) -> f64 {
    signal.iter().zip(kernel).map(|(s, k)| (s * k).sin()).sum()
}

#[differentiate]
fn row(table: &Table, at: usize) -> f64 {
    table.rows[at].iter().map(|x| x.sin()).sum()
}

#[differentiate]
fn reads_little(x: &[f64], table: &Table, weight: impl Fn() -> f64) -> f64 {
    let mut last = 0.0;
    for at in 0..table.rows.len() {
        last = (last * weight() + window(&x[64 * at..], &x[..64]) + row(table, at)).sin();
    }
    last
}

#[test]
fn a_callee_that_reads_little_of_its_argument_keeps_no_dense_gradient() {
    let peak = |rows: usize| {
        let table = Table {
            rows: vec![uneven(64); rows],
        };
        memory::peak(|| reads_little::grad(&uneven(64 * rows), &table, || 0.5))
    };
    let (small, large) = (peak(30), peak(300));
    assert!(large < 20 * small, "{small}, then {large}");
    assert_fast!(window);
    assert_fast!(row);
}

#[differentiate]
fn converging(a: f64) -> f64 {
    let mut root = a;
    while (root * root - a).abs() > 1e-14 {
        root = 0.5 * (root + a / root);
    }
    root
}

#[cfg(not(debug_assertions))]
#[test]
fn the_bound_on_the_work_follows_the_loops() {
    let work = |n, enough| pairs::__fast_work(&&uneven(n)[..], &0.5, &enough).unwrap();
    let (small, large) = (work(30, f64::MAX), work(300, f64::MAX));
    assert!((90.0..110.0).contains(&(large / small)), "{small}, {large}");
    assert!((1e3..2e3).contains(&work(300, 1e3)), "it did not stop");
    assert!(converging::__fast_work(&2.0, &f64::MAX).is_some_and(|work| work < 600.0));
}

#[test]
fn a_loop_of_unknown_length() {
    assert_close(&[converging::vjp(4.0).1(2.0)], &[0.5]);
    assert_fast!(converging);
}
