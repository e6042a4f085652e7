//! A method without the attribute, on a constant receiver.
use differentiate::prelude::*;

struct Table {
    slope: f64,
}

impl Table {
    fn at(&self, x: f64) -> f64 {
        self.slope * x
    }
}

#[differentiate(wrt(x))]
fn f(table: &Table, x: f64) -> f64 {
    table.at(x)
}

fn main() {}
