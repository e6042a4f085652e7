//! Differentiated values in a `HashMap` and a `BTreeMap`.
use differentiate::prelude::*;
use std::collections::{BTreeMap, HashMap};

pub const X: &[f64] = &[0.7, 1.3, -0.4, 0.9];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Side { Bid, Ask }

#[derive(Clone, Differentiable)]
struct Market { quotes: HashMap<String, f64>, curve: BTreeMap<u32, f64>, rows: HashMap<String, usize> }

#[differentiate]
impl Market {
    fn quote(&self, name: &str) -> f64 { self.quotes.get(name).copied().unwrap_or(1.5) }

    fn bump(&mut self, by: f64) {
        for rate in self.curve.values_mut() { *rate *= by; }
        if let Some(spot) = self.quotes.get_mut("spot") { *spot += by * by; }
    }

    fn value(&self) -> f64 {
        let mut value = self.quotes["spot"] * self.quote("vol") * self.quote("absent");
        for (years, rate) in &self.curve { value += (rate * *years as f64).sin(); }
        value + self.curve.range(2..).map(|(_, rate)| rate * rate).sum::<f64>() * self.rows["a"] as f64
    }
}

#[differentiate]
fn market(x: &[f64]) -> f64 {
    let mut quotes = HashMap::new();
    quotes.insert("spot".to_string(), x[0]);
    quotes.insert("vol".to_string(), x[3]);
    let replaced = quotes.insert("vol".to_string(), x[1]).unwrap();
    let curve: BTreeMap<u32, f64> = (1..4).zip(x).map(|(years, rate)| (years, rate * x[0])).collect();
    let before = Market { quotes, curve, rows: HashMap::from([("a".to_string(), 2)]) };
    let mut after = before.clone();
    after.bump(x[2]);
    before.value() * after.value() * replaced
}

#[differentiate]
fn totals(x: &[f64]) -> HashMap<usize, f64> {
    let mut totals = HashMap::new();
    for (i, v) in x.iter().enumerate() {
        *totals.entry(i % 2).or_insert(1.0) *= v;
        *totals.entry(2 + i % 3).or_insert(x[0]) += v;
        *totals.entry(7).or_insert_with(|| v * v) *= v;
    }
    totals
}

#[differentiate]
fn squares(map: &HashMap<usize, f64>) -> f64 {
    map.values().map(|v| v * v).sum::<f64>() + map.keys().map(|key| *key as f64 * map[key]).sum::<f64>()
}

#[differentiate]
fn book(x: &[f64]) -> f64 {
    let mut sides: HashMap<Side, Vec<f64>> = HashMap::new();
    for v in x {
        sides.entry(if *v > 0.0 { Side::Bid } else { Side::Ask }).or_default().push(*v);
    }
    let asks = sides.remove(&Side::Ask).unwrap();
    sides.entry(Side::Ask).or_default().push(2.0);
    let mut named = BTreeMap::from([("a", asks[0]), ("b", sides[&Side::Ask][0])]);
    named.extend([("c", x[1] * x[3])]);
    let mut total = sides[&Side::Bid].iter().product::<f64>() * named.len() as f64;
    for (name, v) in named.clone() { if name != "b" { total *= v.exp(); } }
    named.clear();
    *named.entry("a").or_default() += x[0];
    if named.contains_key("a") { total * named.into_values().sum::<f64>() } else { 0.0 }
}

#[differentiate]
fn by_borrowed_name(x: &[f64]) -> f64 {
    let names = [String::from("a"), String::from("b")];
    let mut positions = HashMap::new();
    for (i, name) in names.iter().enumerate().take(x.len()) { positions.insert(name.as_str(), i); }
    x[positions["b"]]
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 { market(x) + squares(&totals(x)) + book(x) * by_borrowed_name(x) }
