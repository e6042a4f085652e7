use differentiate::prelude::*;
use std::fmt::Write;
use std::str::FromStr;

#[differentiate]
fn formatted(x: f64) -> f64 {
    let text = format!("{x}");
    let parsed: f64 = text.parse().unwrap();
    x * parsed
}

#[differentiate]
fn in_one_expression(x: f64) -> f64 {
    x * x.to_string().trim().parse::<f64>().unwrap()
}

#[differentiate]
fn written(x: &[f64]) -> f64 {
    let mut row = String::new();
    for v in x {
        write!(row, "{v} ").unwrap();
    }
    let fields = row.split_whitespace();
    x[0] * fields.map(f64::from_str).flatten().sum::<f64>()
}

fn read(text: &str) -> f64 {
    text.parse().unwrap()
}

#[differentiate]
fn by_a_helper(x: f64) -> f64 {
    let mut text = String::from("0");
    text.push_str(&format!("{:e}", 2.0 * x));
    x * read(&text)
}

#[differentiate]
fn joined(x: &[f64]) -> f64 {
    let fields: Vec<String> = x.iter().map(|v| v.to_string()).collect();
    let last: f64 = fields[1].parse().unwrap();
    x[0] * last
}

fn show(x: f64) -> String {
    x.to_string()
}

#[differentiate]
fn by_two_helpers(x: f64) -> f64 {
    let text: String = show(x);
    x * read(&text)
}

fn main() {}
