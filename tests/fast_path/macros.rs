//! The crate's own macros, where they are called in a body.

use crate::numbers;
use differentiate::prelude::*;

macro_rules! horner {
    ($x:expr; $c:expr) => { $c };
    ($x:expr; $c:expr, $($rest:expr),+) => { $c + $x * horner!($x; $($rest),+) };
}

macro_rules! squared {
    ($e:expr) => {{
        let base = $e;
        base * base
    }};
}

macro_rules! add_twice {
    ($sum:ident, $($term:expr),*) => { $($sum += $term * 2.0;)* };
}

macro_rules! at {
    ($all:expr, 0) => {
        $all[2]
    };
    ($all:expr, $k:expr) => {
        $all[$k]
    };
}

#[differentiate]
fn expanded(x: &[f64]) -> f64 {
    let (mut sum, mut copy) = (0.0, x.to_vec());
    at!(copy, 1) *= at!(x, 0);
    for &value in &copy {
        add_twice!(
            sum,
            horner!(value + 1.0; 0.5, x[3], 0.25),
            squared!(value - x[4])
        );
    }
    sum
}

#[test]
fn expressions_places_and_statements() {
    judge!(expanded, numbers());
}

fn scale() -> f64 {
    2.0
}

macro_rules! scaled {
    ($e:expr) => {
        $e * scale()
    };
}

macro_rules! declare {
    ($name:ident) => {
        let $name = 7.0;
    };
}

fn behind_a_variable() -> f64 {
    let scale = || 3.0;
    scaled!(scale())
}

fn handed_its_own_name() -> f64 {
    let base = 5.0;
    macro_rules! shadowing {
        ($e:expr) => {{
            let base = 1.0;
            base + $e
        }};
    }
    shadowing!(base)
}

fn declared_for_the_caller() -> f64 {
    let level = 1.0;
    let before: f64 = level;
    declare!(level);
    level + before
}

#[differentiate]
fn first(x: f64) -> f64 {
    x * behind_a_variable()
}

#[differentiate]
fn second(x: f64) -> f64 {
    x * handed_its_own_name()
}

#[differentiate]
fn third(x: f64) -> f64 {
    x * declared_for_the_caller()
}

#[test]
fn names_keep_their_meaning() {
    assert_eq!(
        [first::grad, second::grad, third::grad].map(|grad| grad(1.0)),
        [6.0, 6.0, 8.0]
    );
}

macro_rules! bind {
    ($name:ident = $value:expr => $body:expr) => {{
        let $name = $value;
        $body
    }};
}

macro_rules! rescaled {
    ($e:expr) => {{
        let unit = scale();
        let scale = || unit * 10.0;
        scale() * $e
    }};
}

fn thrice() -> f64 {
    3.0
}

fn behind_a_given_name() -> f64 {
    bind!(scale = thrice => scaled!(scale()))
}

fn behind_an_enclosing_call() -> f64 {
    rescaled!(rescaled!(1.0))
}

#[differentiate]
fn fourth(x: f64) -> f64 {
    x * behind_a_given_name()
}

#[differentiate]
fn fifth(x: f64) -> f64 {
    x * behind_an_enclosing_call()
}

#[test]
fn a_variable_of_another_call_hides_no_function() {
    assert_eq!([fourth::grad(1.0), fifth::grad(1.0)], [6.0, 400.0]);
}

macro_rules! stop_above {
    ($limit:expr, $value:expr) => {
        if $value > $limit {
            return $value;
        }
    };
}

#[differentiate]
fn stopped(x: &[f64]) -> f64 {
    let _start = std::time::Instant::now();
    let mut sum = 0.0;
    for i in 0..x.len() {
        for j in 0..x.len() {
            sum += x[i] * x[j];
            stop_above!(99.5, sum);
        }
    }
    sum * 2.0
}

#[test]
fn a_return_in_a_macro_leaves_the_function() {
    let (value, gradient) = stopped::value_and_grad(&[1.0; 60]);
    assert_eq!((value, gradient[0]), (100.0, 62.0));
}
