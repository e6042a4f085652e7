//! Methods that take `self`, on variables that start as constants.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.4, -0.9, 1.3];

#[derive(Differentiable)]
struct Ledger { entries: Vec<f64> }

#[derive(Differentiable)]
struct Firm { ledger: Ledger }

#[differentiate]
impl Ledger {
    fn blank(len: usize) -> Self { Self { entries: vec![0.5; len] } }

    fn aged(mut self, rate: f64) -> Self {
        self.entries[0] *= 1.0 + rate * self.entries[1];
        self
    }

    fn close(self) -> f64 { self.entries.into_iter().map(|it| it * it).sum() }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut ledger = Ledger::blank(3);
    for (i, amount) in x.iter().enumerate() {
        ledger.entries[i] += amount;
        ledger = ledger.aged(0.1);
    }
    let mut firm = Firm { ledger: Ledger::blank(2) };
    firm.ledger.entries[1] = x[2].exp();
    ledger.close() * firm.ledger.close()
}
