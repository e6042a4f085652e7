use differentiate::prelude::*;

#[differentiate]
fn second_above(x: &[f64]) -> f64 {
    let floor = std::cell::Cell::new(0.0);
    let mut above = x.iter().filter(|v| **v > floor.get());
    above.next();
    floor.set(2.5);
    *above.next().unwrap()
}

fn main() {}
