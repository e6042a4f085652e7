use differentiate::prelude::*;

#[derive(Differentiable)]
struct Residual(f64);

#[differentiate]
impl std::iter::Sum<Residual> for f64 {
    fn sum<I: Iterator<Item = Residual>>(items: I) -> f64 { items.map(|it| it.0 * it.0).sum() }
}

fn main() {}
