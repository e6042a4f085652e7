//! Types that borrow without showing it, in parameters, results and closures.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.4, -0.9, 1.3, 0.7];

#[derive(Differentiable)]
struct Unread<'a> { rest: &'a [f64] }

#[derive(Differentiable)]
struct TwoRows<'a, 'b, T> { upper: &'a [T], lower: &'b [T] }

type Borrowed<'a> = &'a [f64];

#[differentiate]
#[allow(mismatched_lifetime_syntaxes)]
fn open(all: &[f64]) -> Unread { Unread { rest: all } }

#[differentiate]
fn read(from: &mut Unread) -> f64 {
    let (first, rest) = from.rest.split_at(1);
    from.rest = rest;
    first[0]
}

#[differentiate]
fn cross(rows: &TwoRows<f64>, weights: Borrowed) -> f64 {
    rows.upper[0] * rows.lower[1] * weights[3]
}

#[differentiate]
fn twice(from: &Unread, measure: impl Fn(&Unread) -> f64) -> f64 { 2.0 * measure(from) }

#[differentiate]
trait Peek {
    fn ahead(&self, from: &Unread) -> f64;
}

#[differentiate]
impl Peek for f64 {
    fn ahead(&self, from: &Unread<'_>) -> f64 { self * from.rest[0] }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut from = open(x);
    let product = read(&mut from) * read(&mut from).sin();
    product.ahead(&from) + cross(&TwoRows { upper: x, lower: &x[1..] }, x) * twice(&from, |it| it.rest[1].exp())
}
