//! Trait objects, and types that contain themselves.

use std::rc::Rc;

use crate::numbers;
use crate::support::{assert_close, numeric_gradient};
use differentiate::prelude::*;

#[differentiate]
trait Payoff {
    fn pays(&self, spot: f64) -> f64;

    fn twice(&self, spot: f64) -> f64 {
        self.pays(self.pays(spot))
    }
}

struct Square;

struct Series {
    terms: Vec<f64>,
}

enum Wave {
    Sine(f64),
    Flat,
}

struct Shifted<P>(P);

#[differentiate]
impl Payoff for Square {
    fn pays(&self, spot: f64) -> f64 {
        spot * spot
    }

    fn twice(&self, spot: f64) -> f64 {
        3.0 * spot
    }
}

#[differentiate]
impl Payoff for Series {
    fn pays(&self, spot: f64) -> f64 {
        self.terms.iter().fold(0.0, |sum, term| sum * spot + term)
    }
}

#[differentiate]
impl Payoff for Wave {
    fn pays(&self, spot: f64) -> f64 {
        match self {
            Wave::Sine(rate) => (rate * spot).sin(),
            Wave::Flat => 0.5,
        }
    }
}

#[differentiate]
impl<P: Payoff> Payoff for Shifted<P> {
    fn pays(&self, spot: f64) -> f64 {
        self.0.pays(spot + 1.0)
    }
}

struct Book {
    positions: Vec<Box<dyn Payoff>>,
    hedge: Option<Rc<dyn Payoff>>,
}

#[differentiate(wrt(x))]
fn valued(x: &[f64], book: &Book, fee: &dyn Payoff) -> f64 {
    let mut total = 0.0;
    for &spot in x {
        for position in &book.positions {
            total += position.pays(spot) * fee.twice(spot);
        }
        if let Some(hedge) = &book.hedge {
            total -= hedge.twice(spot);
        }
    }
    total
}

fn series() -> Series {
    Series {
        terms: vec![0.3, -0.2, 0.1],
    }
}

#[test]
fn the_callers_objects() {
    assert_fast!(valued);
    let x = numbers();
    let mut book = Book {
        positions: vec![
            Box::new(Wave::Sine(2.0)),
            Box::new(series()),
            Box::new(Square),
            Box::new(Wave::Flat),
        ],
        hedge: Some(Rc::new(series())),
    };
    let fees: [&dyn Payoff; 3] = [&Square, &series(), &Shifted(Square)];
    for fee in fees {
        let gradient = numeric_gradient(|x| valued(x, &book, fee), &x);
        assert_close(&valued::grad(&x, &book, fee), &gradient);
    }
    book.hedge = None;
    #[cfg(not(debug_assertions))]
    assert!(valued::__fast_gradient(&&x[..], &&book, &fees[1], &mut vec![0.0; 37]).is_some());
}

#[differentiate(wrt(x))]
fn summed(x: &[f64], payoff: &dyn Payoff) -> f64 {
    x.iter().map(|&spot| payoff.twice(spot)).sum()
}

fn chosen(is_square: bool) -> Box<dyn Payoff> {
    if is_square {
        Box::new(Square)
    } else {
        Box::new(Wave::Sine(0.5))
    }
}

#[differentiate]
fn mixed(x: &[f64]) -> f64 {
    let mut total = summed(x, &Square) * summed(x, &Wave::Sine(1.5));
    for (k, &spot) in x.iter().enumerate() {
        let payoff: Box<dyn Payoff> = chosen(k % 3 == 0);
        total += payoff.pays(spot) + summed(&x[..2], &*payoff) * summed(&x[k..], &*payoff);
    }
    total
}

#[test]
fn objects_of_its_own() {
    judge!(mixed, numbers());
}

#[derive(Differentiable)]
enum Circuit {
    Resistor(f64),
    Series(Vec<Circuit>),
    Parallel(Vec<Circuit>),
}

#[differentiate]
impl Circuit {
    fn resistance(&self) -> f64 {
        match self {
            Circuit::Resistor(ohms) => *ohms,
            Circuit::Series(parts) => parts.iter().map(|own| own.resistance()).sum(),
            Circuit::Parallel(parts) => {
                1.0 / parts.iter().map(|own| 1.0 / own.resistance()).sum::<f64>()
            }
        }
    }
}

#[differentiate]
fn wired(x: &[f64]) -> f64 {
    let branches = x[1..].iter().map(|&own| Circuit::Resistor(own)).collect();
    Circuit::Series(vec![Circuit::Resistor(x[0]), Circuit::Parallel(branches)]).resistance()
}

#[differentiate]
fn ladder(x: &[f64]) -> f64 {
    let mut circuit = Circuit::Resistor(x[0]);
    for &own in x {
        circuit = Circuit::Parallel(vec![circuit, Circuit::Resistor(own)]);
    }
    circuit.resistance()
}

#[test]
fn a_recursive_value_of_a_known_depth() {
    judge!(wired, numbers());
    let x = numbers();
    assert_close(&ladder::grad(&x), &numeric_gradient(ladder, &x));
    crate::support::assert_no_bug(ladder::FAST_PATH);
}

#[differentiate]
trait Stage {
    fn filter(&mut self, signal: f64) -> f64;
    fn charge_held(&self) -> f64;
}

#[derive(Differentiable)]
struct Smoother {
    rate: f64,
    level: f64,
}

#[derive(Differentiable)]
struct Gains(Vec<f64>);

#[differentiate]
impl Stage for Smoother {
    fn filter(&mut self, signal: f64) -> f64 {
        self.level += self.rate * (signal - self.level);
        self.level
    }

    fn charge_held(&self) -> f64 {
        self.level * self.level
    }
}

#[differentiate]
impl Stage for Gains {
    fn filter(&mut self, signal: f64) -> f64 {
        self.0.swap(0, 2);
        self.0[0] * signal
    }

    fn charge_held(&self) -> f64 {
        self.0[0].sin()
    }
}

#[differentiate]
fn driven(stage: &mut dyn Stage, x: &[f64]) -> f64 {
    let mut total = 0.0;
    for &signal in x {
        total += stage.filter(signal).powi(2);
    }
    total
}

#[differentiate]
fn chained(x: &[f64]) -> f64 {
    let mut first = Smoother {
        rate: x[0],
        level: x[1],
    };
    let mut total = driven(&mut first, x) * first.level;
    let mut stages: Vec<Box<dyn Stage>> = vec![Box::new(first), Box::new(Gains(x[2..5].to_vec()))];
    stages.push(Box::new(Smoother {
        rate: x[5],
        level: 0.0,
    }));
    for &own in x {
        let mut signal = own;
        for stage in &mut stages {
            signal = stage.filter(signal);
        }
        total += signal;
    }
    total + stages.iter().map(|own| own.charge_held()).sum::<f64>()
}

#[test]
fn objects_that_hold_floats_and_change() {
    judge!(chained, numbers());
}
