//! A reference into a slice that outlives the variable or field it was read through.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[derive(Differentiable)]
struct Cursor<'a> {
    data: &'a [f64],
}

#[differentiate]
impl<'a> Cursor<'a> {
    fn advance(&mut self) {
        self.data = &self.data[1..];
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut rest = x;
    let mut s = 1.0;
    while rest.len() > 1 {
        let head = &rest[0];
        rest = &rest[1..];
        s += s * head * rest[0];
    }
    let mut c = Cursor { data: x };
    let first = &c.data[0];
    c.advance();
    s + first * c.data[0]
}
