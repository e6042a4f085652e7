//! A map with `&'static str` keys, looked up by references to shorter-lived ones.
use differentiate::prelude::*;
use std::collections::HashMap;

pub const X: &[f64] = &[0.7, 1.3, -0.4, 0.9, 1.1];

#[differentiate]
fn total(prices: &HashMap<&'static str, f64>, names: &[&str]) -> f64 {
    names.iter().map(|name| prices[name] * prices.get(name).unwrap().sin()).sum()
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let prices: HashMap<&'static str, f64> = HashMap::from([("tea", x[0]), ("milk", x[1] * x[2])]);
    let name = String::from("milk");
    total(&prices, &["tea", &name]) * prices["tea"]
}
