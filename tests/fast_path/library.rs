//! The parts of std that real code uses now and then.

use differentiate::prelude::*;
use std::sync::LazyLock;

use crate::numbers;

#[differentiate]
fn thinned(x: &[f64]) -> f64 {
    let mut kept = x.to_vec();
    kept.retain(|&own| own > 0.3);
    let dropped: f64 = kept.drain(2..5).map(|own| own * own).sum();
    let first = kept.swap_remove(0);
    let mut tail = kept.split_off(4);
    tail.resize(tail.len() + 2, first * dropped);
    let weighted = tail.iter().enumerate().map(|(k, own)| own * k as f64);
    weighted.sum::<f64>() * kept[0]
}

#[differentiate]
fn halves(x: &[f64]) -> f64 {
    let (high, low): (Vec<f64>, Vec<f64>) =
        x.iter().map(|own| own * own).partition(|&own| own > 0.3);
    let mut all = high;
    let mut rest = low;
    rest.fill(x[0]);
    all.append(&mut rest);
    all[0] * all[all.len() - 1] + rest.len() as f64
}

#[differentiate]
fn tried(x: &[f64]) -> f64 {
    let step = |sum: f64, own: &f64| (sum < 90.0).then(|| sum + own * own);
    let short = |sum: f64, own: &f64| if sum < 2.0 { Ok(sum + own) } else { Err(3u8) };
    let stopped = x.iter().try_fold(0.0, short).map_err(|code| code + 1);
    x.iter().try_fold(0.0, step).unwrap_or_default()
        * stopped.unwrap_or_else(|code| f64::from(code) * x[1])
}

#[differentiate]
fn keyed(x: &[f64]) -> f64 {
    let mut order: Vec<usize> = (0..x.len()).collect();
    order.sort_by_key(|&k| k % 5);
    let (last, first) = (
        order.iter().max_by_key(|&&k| k % 7),
        order.iter().min_by_key(|&&k| k % 7),
    );
    let (&last, &first) = last.zip(first).unwrap();
    x[order[9]] * x[last] / x[std::cmp::max(first, 3)]
}

#[differentiate]
fn chained(x: &[f64]) -> f64 {
    let (gap, mut total) = (0.25, 0.0);
    for k in 0..x.len() {
        #[cfg(debug_assertions)]
        assert!(k < 100);
        if let Some(next) = x.get(k + 1)
            && let gap = next - x[k]
            && gap > 0.0
        {
            total += gap * gap;
        } else {
            total += gap * x[k];
        }
    }
    total
}

#[differentiate]
fn boxed(x: &[f64]) -> f64 {
    let squares: Box<[f64]> = x
        .iter()
        .map(|own| own * own)
        .collect::<Vec<_>>()
        .into_boxed_slice();
    let head: [f64; 3] = squares[..3].try_into().unwrap();
    head.each_ref().map(|own| own * squares[5]).iter().sum()
}

#[test]
fn vectors_shrink_and_split() {
    judge!(thinned, numbers());
    judge!(halves, numbers());
}

#[test]
fn folds_fail_and_keys_order() {
    judge!(tried, numbers());
    judge!(keyed, numbers());
}

#[test]
fn chains_of_let_and_boxed_slices() {
    judge!(chained, numbers());
    judge!(boxed, numbers());
}

static KNOTS: LazyLock<Vec<f64>> = LazyLock::new(|| (1..=40).map(|k| f64::from(k).ln()).collect());

#[derive(Clone, Copy)]
enum Order {
    First = 1,
    Second,
    Fifth = 5,
}

const ORDERS: [Order; 3] = [Order::Fifth, Order::First, Order::Second];
const TERMS: [(i32, f64); 14] = [
    (0, 1.0),
    (-2, 0.01),
    (3, -0.7),
    (1, 0.2),
    (-1, 0.1),
    (7, 2.5),
    (2, -1.5),
    (9, 0.3),
    (4, 0.6),
    (-3, 1e-3),
    (5, -0.4),
    (12, 1.1),
    (6, 0.9),
    (8, -0.8),
];

#[differentiate]
fn tabled(x: &[f64]) -> f64 {
    let series = |t: f64| TERMS.iter().map(|&(n, c)| c * t.powi(n)).sum::<f64>();
    let term = |k: usize| KNOTS[k] * series(x[k]) * f64::from(ORDERS[k % 3] as u8);
    (0..x.len().min(KNOTS.len())).map(term).sum()
}

#[test]
fn tables_of_exponents_of_variants_and_made_late() {
    // The general path makes the table.
    tabled::grad(&numbers());
    judge!(tabled, numbers());
}

#[differentiate]
fn logarithm(v: f64) -> Result<f64, u8> {
    if v < 0.85 { Ok(v.ln()) } else { Err(1) }
}

#[differentiate]
fn collected_fallibly(x: &[f64]) -> f64 {
    let logarithms = |x: &[f64]| {
        x.iter()
            .map(|&v| logarithm(v))
            .collect::<Result<Vec<f64>, u8>>()
    };
    let squares = |all: Vec<f64>| all.iter().map(|v| v * v).sum::<f64>();
    logarithms(x).map(squares).unwrap_or(x[0]) * logarithms(&x[1..4]).map(squares).unwrap_or(x[1])
}

#[differentiate]
fn ordered_by_keys(x: &[f64]) -> f64 {
    let mut items: Vec<(usize, f64)> = x.iter().copied().enumerate().collect();
    items.sort_by_key(|item| (item.0 % 3, std::cmp::Reverse(item.0)));
    let mut last: [Option<f64>; 2] = Default::default();
    items.iter().fold(0.0, |sum, &(k, v)| {
        let label = format!("item {k}");
        drop(label);
        let earlier = last[k % 2].unwrap_or(1.0);
        0.9 * sum + earlier * *last[k % 2].insert(v)
    })
}

#[test]
fn fallible_collections_keys_and_defaults() {
    judge!(collected_fallibly, numbers());
    judge!(ordered_by_keys, numbers());
}

#[differentiate]
fn traded_and_thinned(x: &[f64]) -> f64 {
    let (mut first, mut second) = (x[..10].to_vec(), x[10..20].to_vec());
    first[2..].swap_with_slice(&mut second[..8]);
    first.push(0.25);
    first.push(0.25);
    first.dedup();
    first.shrink_to_fit();
    let mut count = 0;
    let total: f64 = first
        .iter()
        .inspect(|_| count += 1)
        .map(|v| v * second[0])
        .sum();
    total * f64::from(count)
}

#[test]
fn swapping_slices_and_dropping_repeats() {
    judge!(traded_and_thinned, numbers());
}

#[differentiate]
fn warmed_up(x: &[f64]) -> f64 {
    let mut level = x[0];
    let levels = x.iter().map(|own| {
        level = 0.8 * level + own * own;
        level
    });
    let misfit: f64 = levels.zip(x).skip(5).map(|(a, b)| (a - b).powi(2)).sum();
    misfit * level
}

#[test]
fn a_closure_with_effects_runs_on_skipped_items_too() {
    judge!(warmed_up, numbers());
}
