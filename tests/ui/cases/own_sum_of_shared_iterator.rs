use differentiate::prelude::*;

#[derive(Differentiable)]
struct First(f64);

#[differentiate]
impl std::iter::Sum for First {
    fn sum<I: Iterator<Item = First>>(mut items: I) -> First { items.next().unwrap() }
}

#[differentiate]
fn split(x: &[f64]) -> f64 {
    let mut rest = x.iter();
    let first = rest.by_ref().map(|v| First(*v)).sum::<First>();
    first.0 * rest.sum::<f64>()
}

fn main() {}
