//! An annotated `FromIterator` beside std's, and a fold over a constant iterator of the crate's.
use differentiate::prelude::*;
use std::collections::VecDeque;

pub const X: &[f64] = &[0.4, -0.9, 1.3];

#[derive(Differentiable)]
struct Squares { all: Vec<f64> }

#[differentiate]
impl FromIterator<f64> for Squares {
    fn from_iter<I: IntoIterator<Item = f64>>(items: I) -> Self {
        Self { all: items.into_iter().map(|it| it * it).collect() }
    }
}

#[derive(Differentiable)]
struct Weighted(f64);

#[differentiate]
impl<'a> FromIterator<(usize, &'a f64)> for Weighted {
    fn from_iter<I: IntoIterator<Item = (usize, &'a f64)>>(items: I) -> Self {
        let mut total = 1.0;
        for (i, item) in items {
            total *= i as f64 + item;
        }
        Weighted(total)
    }
}

struct Halving(f64);

impl Iterator for Halving {
    type Item = f64;

    fn next(&mut self) -> Option<f64> {
        self.0 /= 2.0;
        (self.0 > 0.1).then_some(self.0)
    }
}

fn halving(from: f64) -> Halving { Halving(from) }

#[differentiate]
fn ends(squares: Squares) -> f64 { squares.all[0] * squares.all[squares.all.len() - 1] }

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let named: Squares = x.iter().map(|it| it.sin()).collect();
    let weighted = x.iter().enumerate().collect::<Weighted>();
    let queue: VecDeque<f64> = x.iter().map(|it| it.exp()).collect();
    let steps = halving(3.0);
    ends(named) * weighted.0 + ends(x.iter().copied().filter(|it| *it > 0.0).collect()) * queue[1]
        + Halving(1.0).fold(x[0], |so_far, step| (so_far * step).cos())
        + steps.fold(0.0, |so_far, step| so_far * x[1] + step)
}
