//! Trait objects that hold differentiated floats: made, stored, lent, changed and replaced.
use differentiate::prelude::*;
use std::rc::Rc;

pub const X: &[f64] = &[0.7, 1.3, 0.4];

#[differentiate]
trait Stage {
    fn at(&self, s: f64) -> f64;
    fn twice(&self, s: f64) -> f64 { self.at(self.at(s)) }
    fn feed(&mut self, s: f64) -> f64;
    fn feed_both(&mut self, s: f64) -> f64 { self.feed(s) * self.feed(s * s) }
    fn boxed(&self) -> Box<dyn Stage>;
}

#[derive(Clone, Differentiable)]
struct Wave { height: f64, rate: f64 }

#[derive(Differentiable)]
struct Series(Vec<f64>);

struct Cosine;

#[derive(Differentiable)]
struct Chain { stages: Vec<Box<dyn Stage>>, gain: f64 }

#[differentiate]
impl Stage for Wave {
    fn at(&self, s: f64) -> f64 { self.height * (self.rate * s).sin() }
    fn feed(&mut self, s: f64) -> f64 { self.height = (self.height * s + self.rate).sin(); self.height }
    fn boxed(&self) -> Box<dyn Stage> { Box::new(self.clone()) }
}

#[differentiate]
impl Stage for Series {
    fn at(&self, s: f64) -> f64 { self.0.iter().fold(0.0, |sum, c| sum * s + c * c).sin() }
    fn feed(&mut self, s: f64) -> f64 { self.0.push(s * self.0[0]); self.at(s) }
    fn boxed(&self) -> Box<dyn Stage> { Box::new(Series(self.0.clone())) }
}

#[differentiate]
impl Stage for Cosine {
    fn at(&self, s: f64) -> f64 { s.cos() }
    fn feed(&mut self, s: f64) -> f64 { s * s }
    fn boxed(&self) -> Box<dyn Stage> { Box::new(Cosine) }
}

#[differentiate]
impl Stage for Chain {
    fn at(&self, s: f64) -> f64 { self.gain * self.stages.iter().fold(s, |s, stage| stage.at(s)) }
    fn feed(&mut self, mut s: f64) -> f64 {
        for stage in &mut self.stages { s = stage.feed(s); }
        self.gain *= s;
        s
    }
    fn boxed(&self) -> Box<dyn Stage> {
        Box::new(Chain { stages: self.stages.iter().map(|stage| stage.boxed()).collect(), gain: self.gain })
    }
}

#[differentiate]
fn make(kind: usize, x: &[f64]) -> Box<dyn Stage> {
    if kind > 1 { return Box::new(Cosine); }
    let (wave, series) = (Wave { height: x[0], rate: x[1] }, Series(x.to_vec()));
    match kind { 0 => Box::new(wave), _ => Box::new(series) }
}

#[differentiate]
fn product(stages: &[&dyn Stage], s: f64) -> f64 { stages.iter().map(|stage| stage.twice(s)).product() }

#[differentiate]
fn drive(stage: &mut dyn Stage, x: &[f64]) -> f64 { x.iter().map(|&s| stage.feed(s)).sum() }

#[differentiate]
fn borrowed(x: &[f64]) -> f64 {
    let (mut wave, mut series) = (Wave { height: x[0], rate: x[1] }, Series(vec![0.5]));
    let chosen: &dyn Stage = if x[0] < x[1] { &wave } else { &series };
    let before = chosen.at(x[2]);
    let changed: &mut dyn Stage = if x[0] > x[1] { &mut wave } else { &mut series };
    changed.feed(before);
    drive(&mut wave, x) + product(&[&wave, &series, &Cosine], before)
}

#[differentiate]
fn nested(x: &[f64]) -> f64 {
    let inner = Chain { stages: (0..3).map(|kind| make(kind, x)).collect(), gain: x[2] };
    let wave = Wave { height: 0.5, rate: 0.25 };
    let outer = Chain { stages: vec![Box::new(wave), Box::new(inner)], gain: x[0] };
    let mut copy = outer.boxed();
    copy.feed_both(x[2]) + drive(&mut *copy, &x[..1]) + copy.at(x[1]) * outer.at(x[0])
}

/// One variable and one slot hold constants and differentiated values of several types in turn.
#[differentiate]
fn replaced(x: &[f64]) -> f64 {
    let (mut stack, mut last, mut total): (Vec<Box<dyn Stage>>, _, _) = (Vec::new(), make(2, x), 0.0);
    for turn in 0..6 {
        stack.push(match turn % 3 {
            0 => Box::new(Wave { height: 1.0, rate: 2.0 }),
            1 => Box::new(Series(x.to_vec())),
            _ => Box::new(Cosine),
        });
        total += stack[stack.len() - 1].at(x[1]) * last.at(x[2]);
        if turn % 2 == 0 { last = stack.pop().unwrap(); } else { last = Box::new(Wave { height: x[0], rate: total }); }
    }
    stack.swap(0, 2);
    total + stack[0].at(x[0]) * stack[2].at(0.5)
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let shared = Rc::new(Wave { height: x[2], rate: x[0] }) as Rc<dyn Stage>;
    let both = [shared.clone(), shared];
    borrowed(x) + nested(x) + replaced(x) + both[0].at(x[1]) * both[1].at(0.3)
}
