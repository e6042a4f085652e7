//! Methods that change their receiver under the names of ones that do not; a shadowed integer.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[derive(Clone, Copy, Differentiable)]
struct Tally {
    sum: f64,
}

#[differentiate]
impl Tally {
    fn log(&mut self, v: f64) {
        self.sum = 0.5 * self.sum + v * v;
    }
    fn is_full(&mut self, v: f64) -> bool {
        self.sum *= v;
        self.sum > 10.0
    }
    fn get(&self, i: usize) -> f64 {
        self.sum * i as f64
    }
    fn push(&mut self, v: f64) {
        self.sum += v.sin();
    }
    fn sum(&self) -> f64 {
        self.sum
    }
}

#[differentiate]
fn add_squares(v: &[f64], out: &mut f64) {
    for a in v {
        for b in v {
            *out += a * b * b;
        }
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut t = Tally { sum: x[0] };
    let mut total = 0.0;
    for &v in x {
        t.log(v);
        total += t.get(2);
    }
    let full = t.is_full(x[1]);
    t.push(x[2]);
    let n = 3;
    let y = if let Some(n) = x.first() { *n } else { 0.0 };
    add_squares(x, &mut total);
    if full {
        0.0
    } else {
        total + t.sum() * y * n as f64
    }
}
