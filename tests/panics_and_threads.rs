//! Memory is reused between calls. Neither a panic nor another thread may show through it.

mod support;

use differentiate::prelude::*;
use std::sync::Barrier;
use std::thread;
use support::panics::{Panic, panic_of};
use support::{assert_close, moved, numeric_gradient, slope, uneven};

const LOOKUP_LINE: u32 = line!() + 4;

#[differentiate]
fn lookup(x: &[f64], i: usize) -> f64 {
    x[i].sin()
}

const ASSERTION_LINE: u32 = line!() + 7;

#[differentiate]
fn walk(x: &[f64], path: &[usize]) -> f64 {
    let mut state = 1.0_f64;
    for &i in path {
        state = (state * x[0] + lookup(x, i)).tanh();
        assert!(state > 0.0, "the state must stay positive");
    }
    state
}

const WINDOW_LINE: u32 = line!() + 6;

#[differentiate]
fn window_products(x: &[f64], count: usize) -> f64 {
    let mut total = 0.0;
    for i in 0..count {
        total += x[i] * x[i + 1];
    }
    total
}

const X: &[f64] = &[0.9, 0.4, 1.3];
const PATH: &[usize] = &[2, 1, 0, 1, 2];
const PATH_OUT_OF_BOUNDS: &[usize] = &[2, 1, 0, 7];

#[track_caller]
fn assert_reports(panic: Panic, line: u32, words: &str) {
    assert_eq!((panic.file.as_str(), panic.line), (file!(), line));
    assert!(panic.message.contains(words), "{}", panic.message);
}

#[test]
fn an_index_out_of_bounds_reports_its_line_in_the_callee() {
    let path = PATH_OUT_OF_BOUNDS;
    for panic in [
        panic_of(|| walk::grad(X, path)),
        panic_of(|| walk::grad_into(X, path, &mut [0.0; 3][..])),
        panic_of(|| walk::vjp(X, path).0),
        panic_of(|| walk::jvp(X, path, X)),
    ] {
        assert_reports(panic, LOOKUP_LINE, "the len is 3 but the index is 7");
    }
}

#[test]
fn a_loop_that_runs_too_far_reports_the_line_of_the_index() {
    for panic in [
        panic_of(|| window_products::grad(X, 3)),
        panic_of(|| window_products::jvp(X, 3, X)),
    ] {
        assert_reports(panic, WINDOW_LINE, "the len is 3 but the index is 3");
    }
}

#[test]
fn a_failed_assertion_reports_its_line_and_message() {
    let panic = panic_of(|| walk::grad(&[0.1, -1.5], &[0, 1]));
    assert_reports(panic, ASSERTION_LINE, "the state must stay positive");
}

#[test]
fn the_call_after_a_panic_is_right() {
    let want = numeric_gradient(|x| walk(x, PATH), X);
    for _ in 0..3 {
        panic_of(|| walk::grad(X, PATH_OUT_OF_BOUNDS));
        assert_close(&walk::grad(X, PATH), &want);
    }
}

#[test]
fn a_pullback_outlives_a_panic_in_another_call() {
    let (_, pullback) = walk::vjp(X, PATH);
    panic_of(|| walk::grad(X, PATH_OUT_OF_BOUNDS));
    assert_close(&pullback(1.0), &numeric_gradient(|x| walk(x, PATH), X));
}

#[test]
fn calls_from_several_threads_at_once_are_right() {
    const THREADS: usize = 8;
    let start = Barrier::new(THREADS);
    let work = |id: usize| {
        start.wait();
        let direction = uneven(X.len());
        let x = moved(X, &direction, id as f64 / 10.0);
        let path = PATH.repeat(1 + 5 * id);
        let gradient = numeric_gradient(|x| walk(x, &path), &x);
        let tangent = slope(|t| walk(&moved(&x, &direction, t), &path));
        for _ in 0..200 {
            assert_close(&walk::grad(&x, &path), &gradient);
            assert_close(&[walk::jvp(&x, &path, &direction).1], &[tangent]);
        }
    };
    thread::scope(|scope| {
        for id in 0..THREADS {
            scope.spawn(move || work(id));
        }
    });
}

#[test]
fn results_repeat_bit_for_bit_on_any_thread() {
    let x = uneven(1000);
    let run = || window_products::value_and_grad(&x, x.len() - 1);
    let first = run();
    assert_eq!(run(), first);
    thread::scope(|scope| assert_eq!(scope.spawn(run).join().unwrap(), first));
}

#[differentiate]
#[track_caller]
fn checked_root(x: f64) -> f64 {
    assert!(x >= 0.0, "negative");
    x.sqrt()
}

#[test]
fn track_caller_holds_in_every_mode() {
    const CALL: u32 = line!() + 3;
    #[differentiate]
    fn f(x: f64) -> f64 {
        checked_root(x)
    }
    assert_eq!(panic_of(|| f(-1.0)).line, CALL);
    assert_eq!(panic_of(|| f::grad(-1.0)).line, CALL);
    assert_eq!(panic_of(|| f::jvp(-1.0, 1.0)).line, CALL);
}
