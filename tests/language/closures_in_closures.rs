//! Closures that are passed on from inside others, and calls that only a closure's type explains.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3];

#[differentiate]
fn integral(g: impl Fn(f64) -> f64, to: f64) -> f64 {
    (0..4).map(|i| g((i as f64 + 0.5) * to / 4.0)).sum::<f64>() * to / 4.0
}

#[derive(Differentiable)]
struct Stock(f64);

#[differentiate]
impl Stock {
    fn has_grown(&mut self, by: f64) -> bool { self.0 *= by; self.0 > 0.0 }
}

#[differentiate]
fn with_stock(stock: &mut Stock, look: impl Fn(&mut Stock) -> f64) -> f64 { look(stock) }

#[differentiate]
fn bins(x: f64, key: impl Fn(String) -> usize, weight: impl Fn(f64) -> f64) -> f64 {
    let mut bins = vec![0.0; 2];
    for name in vec![String::from("a"), String::new()] { bins[key(name)] += weight(x); }
    bins[0] * bins[1]
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let volume = integral(|u| { let rate = u * x[0]; integral(|v| (rate * v).sin(), u) }, x[1]);
    let mut stock = Stock(x[0]);
    let seen = with_stock(&mut stock, |it| if it.has_grown(x[1]) { x[0] } else { 0.0 });
    volume * seen * stock.0 + bins(x[0], |name| name.len(), |v| v * x[1])
}
