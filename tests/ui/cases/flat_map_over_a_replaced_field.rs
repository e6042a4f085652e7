use differentiate::prelude::*;

#[derive(Differentiable)]
struct Cursor<'a> { rest: &'a [f64] }

#[differentiate]
fn tails(x: &[f64]) -> f64 {
    let mut cursor = Cursor { rest: x };
    let items = (0..2).flat_map(|i| cursor.rest[i..].iter());
    cursor.rest = &x[3..];
    items.sum::<f64>() * cursor.rest[0]
}

fn main() {}
