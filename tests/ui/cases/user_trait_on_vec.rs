//! A user's trait gives Vec a last that wins over the slice's.
use differentiate::prelude::*;

trait Newest {
    fn last(&self) -> Option<&f64>;
}

impl Newest for Vec<f64> {
    fn last(&self) -> Option<&f64> {
        self.first()
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let history = x.to_vec();
    let newest = *history.last().unwrap();
    newest * x[1]
}

fn main() {}
