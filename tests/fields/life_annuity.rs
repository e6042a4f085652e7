//! Actuarial science: mortality laws behind a trait with provided methods.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.004, 0.09, 0.03, 8.0];

#[differentiate]
trait Mortality {
    fn hazard(&self, age: f64) -> f64;

    fn survival(&self, age: f64) -> f64 {
        (-self.hazard(age + 0.5)).exp()
    }

    fn annuity(&self, interest: f64, years: u32) -> f64 {
        (0..years)
            .scan(1.0, |alive, year| {
                *alive *= self.survival(year.into()) / (1.0 + interest);
                Some(*alive)
            })
            .sum()
    }
}

#[derive(Differentiable)]
struct Gompertz {
    level: f64,
    ageing: f64,
}

#[derive(Differentiable)]
struct Rated<M> {
    base: M,
    extra_years: f64,
}

#[differentiate]
impl Mortality for Gompertz {
    fn hazard(&self, age: f64) -> f64 {
        self.level * (self.ageing * age).exp()
    }
}

#[differentiate]
impl<M: Mortality> Mortality for Rated<M> {
    fn hazard(&self, age: f64) -> f64 {
        self.base.hazard(age + self.extra_years)
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let standard = Gompertz {
        level: x[0],
        ageing: x[1],
    };
    let full = standard.annuity(x[2], 20);
    let smoker = Rated {
        base: standard,
        extra_years: x[3],
    };
    full - Mortality::annuity(&smoker, x[2], 20)
}
