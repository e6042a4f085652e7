use differentiate::prelude::*;

#[derive(Differentiable)]
struct Mean(f64);

#[differentiate]
impl std::iter::Sum for Mean {
    fn sum<I: Iterator<Item = Mean>>(items: I) -> Mean {
        let count = items.size_hint().0.max(1);
        let mut total = 0.0;
        for item in items { total += item.0; }
        Mean(total / count as f64)
    }
}

#[differentiate]
fn of_positive(x: &[f64]) -> f64 {
    x.iter().filter(|v| **v > 0.0).map(|v| Mean(*v)).sum::<Mean>().0
}

fn main() {}
