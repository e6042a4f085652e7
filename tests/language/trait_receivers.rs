//! Annotated traits on types with and without a derive, on generic constants and on objects.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3];

#[differentiate]
pub trait Payoff {
    fn value(&self, spot: f64) -> f64;

    fn spread(&self, spots: &[f64], into: &mut [f64]) {
        for i in 0..spots.len() {
            into[i] += self.value(spots[i]);
        }
    }
}

struct Square;

#[differentiate]
impl Payoff for Square {
    fn value(&self, spot: f64) -> f64 {
        spot * spot
    }
}

#[derive(Differentiable)]
struct Power {
    strike: f64,
}

#[differentiate]
impl Payoff for Power {
    fn value(&self, spot: f64) -> f64 {
        (spot * self.strike).powi(3)
    }
}

struct Unused;

impl Payoff for Unused {
    fn value(&self, spot: f64) -> f64 {
        spot
    }
}

#[differentiate(wrt(spot))]
fn of_constant<P: Payoff>(payoff: &P, spot: f64) -> f64 {
    payoff.value(spot).sin()
}

#[differentiate]
fn of_object(payoff: &dyn Payoff, spots: &[f64]) -> f64 {
    let mut values = vec![spots[0]; 2];
    payoff.spread(spots, &mut values);
    values[0] * values[1]
}

#[differentiate]
fn applied(payoff: &Power, spot: f64, how: impl Fn(&Power, f64) -> f64) -> f64 {
    how(payoff, spot)
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let book: Vec<Box<dyn Payoff>> = vec![Box::new(Square), Box::new(Power { strike: 0.9 })];
    let held: f64 = book.iter().map(|payoff| x[1] * payoff.value(x[0])).sum();
    let (power, mut values) = (Power { strike: x[1] }, [0.0; 2]);
    power.spread(x, &mut values);
    let object: &dyn Payoff = &power;
    held * of_constant(&Square, x[0]) + of_object(&Square, x) + values[0] + object.value(x[0]) + applied(&power, x[0], Power::value)
}
