//! Generic code that holds values of a trait's associated type, with no bound on it.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.4, -0.9, 1.3];

#[differentiate]
trait Staged {
    type Prepared;
    type Label;

    fn prepare(&self, at: f64) -> Self::Prepared;
    fn finish(prepared: &Self::Prepared) -> f64;

    #[differentiate(skip)]
    fn label(&self) -> Self::Label;

    fn at_once(&self, at: f64) -> f64 { Self::finish(&self.prepare(at)) }
}

#[derive(Differentiable)]
struct Wave { pitch: f64 }

#[differentiate]
impl Staged for Wave {
    type Prepared = [f64; 2];
    type Label = std::time::Instant;

    fn prepare(&self, at: f64) -> [f64; 2] { [(self.pitch * at).sin(), at.cos()] }
    fn finish(prepared: &[f64; 2]) -> f64 { prepared[0] * prepared[1] }

    #[differentiate(skip)]
    fn label(&self) -> std::time::Instant { std::time::Instant::now() }
}

#[differentiate]
fn in_stages<S: Staged>(model: &S, at: f64) -> f64 {
    let prepared = model.prepare(at);
    S::finish(&prepared).exp()
}

#[differentiate]
fn handed_on(model: &impl Staged, at: f64) -> f64 { in_stages(model, at) * model.at_once(2.0 * at) }

#[differentiate]
trait Score {
    fn score(&self, at: f64) -> f64;
}

#[derive(Differentiable)]
struct Scored<S>(S);

#[differentiate]
impl<S: Staged> Score for Scored<S> {
    fn score(&self, at: f64) -> f64 { in_stages(&self.0, at) }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    handed_on(&Wave { pitch: x[0] }, x[1]) + Scored(Wave { pitch: x[2] }).score(x[0])
}
