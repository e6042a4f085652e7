//! Functions that call themselves too often to be inlined.

use crate::numbers;
use differentiate::prelude::*;

#[differentiate(second_order)]
fn pairwise(x: &[f64]) -> f64 {
    if x.len() <= 2 {
        return x.iter().map(|v| v.sin()).product();
    }
    let (left, right) = x.split_at(x.len() / 2);
    let first = pairwise(left);
    (first * x[0] + pairwise(right)).tanh() * first
}

#[test]
fn values_outlive_a_call() {
    judge!(pairwise, numbers());
    let (x, direction) = (numbers(), crate::support::uneven(37));
    let along = |x: &[f64]| pairwise::jvp(x, &direction).1;
    crate::support::assert_close(
        &pairwise::hvp(&x, &direction),
        &crate::support::numeric_gradient(along, &x),
    );
}

#[differentiate]
fn merged(x: &[f64]) -> Vec<f64> {
    if x.len() < 2 {
        return x.to_vec();
    }
    let even: Vec<f64> = x.iter().step_by(2).copied().collect();
    let odd: Vec<f64> = x.iter().skip(1).step_by(2).copied().collect();
    let (even, odd) = (merged(&even), merged(&odd));
    (0..x.len())
        .map(|k| (even[k % even.len()] * odd[k % odd.len()]).sin() + x[k])
        .collect()
}

#[differentiate]
fn transformed(x: &[f64]) -> f64 {
    (1..3)
        .map(|k| merged(&x[k..]).iter().map(|v| v * v).sum::<f64>())
        .sum()
}

#[test]
fn each_call_has_sequences_of_its_own() {
    judge!(transformed, numbers());
}

#[differentiate(wrt(x, best))]
fn search(x: &[f64], from: usize, left: u32, best: &mut f64) -> f64 {
    if left == 0 {
        *best = (*best + x[from]).sin();
        return 1.0;
    }
    let mut total = 0.0;
    let mut weights = vec![0.5; 2];
    for next in from + 1..x.len() {
        if x[next] > 0.85 {
            break;
        }
        weights = vec![weights[1], weights[0] * x[next]];
        total += weights[0] * search(x, next, left - 1, best) + *best;
        if total > 2.0 {
            return total * search(x, next, 0, best);
        }
    }
    total * weights[1]
}

#[differentiate]
fn searched(x: &[f64]) -> f64 {
    let mut best = x[0];
    search(x, 1, 3, &mut best) * best
}

#[test]
fn calls_in_a_loop_that_may_end_early() {
    judge!(searched, numbers());
    judge!(
        searched,
        Vec::from_iter(numbers()[..9].iter().map(|v| 0.5 * v))
    );
}

#[derive(Differentiable)]
struct Heap {
    values: Vec<f64>,
    seen: Vec<f64>,
}

#[differentiate]
impl Heap {
    fn visit(&mut self, node: usize, carried: f64) {
        if node < self.values.len() {
            let own = (carried + self.values[node]).cos();
            self.visit(2 * node + 1, own);
            self.seen.push(own * carried);
            self.visit(2 * node + 2, -own);
        }
    }
}

#[differentiate]
fn in_order(x: &[f64]) -> f64 {
    let mut heap = Heap {
        values: x.to_vec(),
        seen: Vec::new(),
    };
    heap.visit(0, 0.3);
    heap.seen.iter().fold(0.0, |sum, v| 0.9 * sum + v)
}

#[test]
fn a_method_changes_its_receiver() {
    judge!(in_order, numbers());
}

#[differentiate]
fn left_turn(x: &[f64], depth: u32) -> f64 {
    match depth {
        0 => x[0],
        _ => right_turn(x, depth - 1) * right_turn(&x[1..], depth - 1),
    }
}

#[differentiate]
fn right_turn(x: &[f64], depth: u32) -> f64 {
    (left_turn(&x[1..], depth) + x[0]).sin()
}

#[differentiate]
fn turns(x: &[f64]) -> f64 {
    right_turn(x, (x.len() / 8) as u32)
}

#[test]
fn two_functions_call_each_other() {
    judge!(turns, numbers());
}
