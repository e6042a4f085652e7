use differentiate::prelude::*;

#[differentiate]
fn product(x: f64, y: f64) -> f64 {
    let factor = x;
    macro_rules! squared {
        () => { factor * factor };
    }
    let factor = y;
    squared!() * factor
}

fn main() {}
