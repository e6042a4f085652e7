//! Iterators that are resumed, and references that a branch chooses.

use crate::numbers;
use differentiate::prelude::*;

#[differentiate]
fn head_and_rest(x: &[f64]) -> f64 {
    let mut items = x.iter().map(|v| v.sin());
    let first = items.next().unwrap();
    let third = items.nth(1).unwrap_or(0.0);
    items.fold(first, |sum, v| (sum + v * third).tanh())
}

#[differentiate]
fn neighbours(x: &[f64]) -> f64 {
    let mut queue = x.iter().peekable();
    let mut total = 0.0;
    while let Some(own) = queue.next() {
        total += match queue.peek() {
            Some(&&next) if next > 0.5 => own * next,
            Some(_) => own.exp(),
            None => total * own,
        };
    }
    total
}

#[differentiate]
fn in_runs(x: &[f64]) -> f64 {
    let mut items = x.iter().copied();
    let mut total = 0.0;
    for length in 0..5 {
        total = 0.7 * total + items.by_ref().take(length).product::<f64>();
    }
    for v in &mut items {
        if v > 0.8 {
            break;
        }
        total += v * v;
    }
    total * items.next().unwrap()
}

#[test]
fn an_iterator_goes_on_where_it_stopped() {
    judge!(head_and_rest, numbers());
    judge!(neighbours, numbers());
    judge!(in_runs, numbers());
}

#[derive(Differentiable)]
struct Bucket {
    sum: f64,
    count: u32,
}

#[differentiate]
fn bucketed(x: &[f64]) -> f64 {
    let mut low = Bucket { sum: 0.0, count: 0 };
    let mut others = vec![Bucket { sum: 1.0, count: 0 }, Bucket { sum: 2.0, count: 0 }];
    for (k, &v) in x.iter().enumerate() {
        let bucket = if v < 0.3 {
            &mut low
        } else if v < 0.7 {
            &mut others[k % 2]
        } else {
            &mut others[0]
        };
        bucket.count += 1;
        bucket.sum = (bucket.sum + v * f64::from(bucket.count)).sin();
    }
    low.sum * others[0].sum + others[1].sum
}

#[differentiate]
fn alternating(x: &[f64]) -> f64 {
    let (mut even, mut odd) = (x.to_vec(), vec![0.5; x.len()]);
    for k in 1..x.len() {
        let row = match k % 2 {
            0 => &mut even,
            _ => &mut odd,
        };
        row[k] = row[k - 1] * x[k];
    }
    even.iter().zip(&odd).map(|(a, b)| a * b).sum()
}

#[test]
fn a_branch_chooses_what_is_changed() {
    judge!(bucketed, numbers());
    judge!(alternating, numbers());
}
