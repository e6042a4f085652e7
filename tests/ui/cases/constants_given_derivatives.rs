//! What is a constant without a word from the user must refuse a differentiated value.
use differentiate::prelude::*;

/// It is plain, so its objects are constants.
trait Payoff {
    fn value(&self, spot: f64) -> f64;
}

#[derive(Differentiable)]
struct Call(f64);

// So is the impl.
impl Payoff for Call {
    fn value(&self, spot: f64) -> f64 {
        spot - self.0
    }
}

#[differentiate]
fn cast_to_an_object(x: f64) -> f64 {
    let payoff = Box::new(Call(x)) as Box<dyn Payoff>;
    drop(payoff); x
}

struct Gain {
    factor: f64,
}

#[differentiate]
impl Gain {
    fn new(factor: f64) -> Self {
        Self { factor }
    }
}

#[differentiate]
fn constructed(x: f64) -> f64 {
    Gain::new(x).factor
}

#[differentiate(wrt(x))]
fn scaled(x: f64, factor: &mut f64) -> f64 {
    x * *factor
}

#[differentiate]
fn written_in_an_earlier_turn(x: f64) -> f64 {
    let (mut total, mut factor) = (0.0, 1.0);
    for _ in 0..2 {
        total += scaled(x, &mut factor);
        factor = x;
    }
    total
}

fn main() {}
