use differentiate::prelude::*;

#[differentiate]
fn endless(x: f64) -> f64 {
    let mut powers = std::iter::successors(Some(1.0), |power| Some(power * x));
    powers.next().unwrap() + powers.next().unwrap()
}

#[differentiate]
fn first(mut items: impl Iterator<Item = f64>) -> f64 {
    items.next().unwrap()
}

#[differentiate]
fn advancing_another(x: &[f64]) -> f64 {
    let mut rest = x.iter().copied();
    first(rest.by_ref()) * rest.sum::<f64>()
}

#[differentiate]
fn changing_a_variable(x: &[f64]) -> f64 {
    let mut seen = 0.0;
    let counted = x.iter().map(|v| {
        seen += 1.0;
        v * v
    });
    first(counted) * seen
}

fn main() {}
