use differentiate::prelude::*;

#[derive(Differentiable)]
struct Reader<'a> {
    rest: &'a [f64],
}

#[differentiate]
impl Reader<'_> {
    fn get(&mut self) -> f64 {
        let first = self.rest[0];
        self.rest = &self.rest[1..];
        first
    }
}

#[differentiate]
fn by_a_move_closure(x: &[f64]) -> f64 {
    let mut rest = x;
    let lent = &mut rest;
    let at = |i: usize| lent[i];
    (move || *lent = &x[2..])();
    at(0)
}

#[differentiate]
fn by_a_pattern(x: &[f64]) -> f64 {
    let mut reader = Reader { rest: x };
    let lent = &mut reader;
    let at = |i: usize| lent.rest[i];
    let Reader { rest } = lent;
    *rest = &x[2..];
    at(0)
}

#[differentiate]
fn by_a_method_that_seems_to_read(x: &[f64]) -> f64 {
    let mut reader = Reader { rest: x };
    let at = |i: usize| reader.rest[i];
    reader.get() * at(0)
}

#[differentiate]
fn between_the_turns_of_an_iterator(x: &[f64]) -> f64 {
    let mut reader = Reader { rest: x };
    let mut sum = 0.0;
    for y in (0..2).map(|i| reader.rest[i]) {
        sum += y * reader.get();
    }
    sum
}

#[derive(Clone)]
struct Weights(&'static [f64]);

impl Weights {
    fn advance(&mut self) {
        self.0 = &self.0[1..];
    }
}

#[differentiate]
fn in_a_checkpoint(x: f64) -> f64 {
    let mut weights = Weights(&[1.0, 2.0]);
    let scaled = |y: f64| weights.0[0] * y;
    let mut sum = 0.0;
    #[checkpoint]
    {
        weights.advance();
        sum += scaled(x);
    }
    sum
}

#[differentiate]
trait Cursor {
    fn advance(&mut self) -> f64;
}

#[differentiate]
impl Cursor for &[f64] {
    fn advance(&mut self) -> f64 {
        *self = &self[1..];
        self[0]
    }
}

#[differentiate]
fn of_a_temporary_borrow(x: &[f64]) -> f64 {
    (&x[1..]).advance() * x[1]
}

fn main() {}
