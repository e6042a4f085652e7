//! Methods that move the elements of a `Vec` about, and a `VecDeque`.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];
use std::collections::VecDeque;

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut v: Vec<f64> = x
        .iter()
        .chain(x)
        .enumerate()
        .map(|(i, v)| v * (1.0 + 0.1 * i as f64))
        .collect();
    v.retain(|e| *e > -1.5);
    let tail = v.split_off(4);
    let gone: f64 = v.drain(1..3).map(|e| e * e).sum();
    v.resize(4, x[0] * x[1]);
    let taken = v.swap_remove(0);
    let mut all = [v, tail].concat();
    let (_, median, _) = all.select_nth_unstable_by(2, f64::total_cmp);
    let median = *median;
    let mut queue = VecDeque::new();
    for &e in x {
        queue.push_back(e * median);
        if queue.len() > 2 {
            queue.pop_front();
        }
    }
    let old = std::mem::take(&mut all);
    gone * taken + queue.iter().sum::<f64>() * queue[0] + old.iter().map(|e| e.cos()).sum::<f64>()
}
