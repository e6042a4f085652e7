//! Associated types that an impl names through `Self`, in its signatures and its bodies.
use differentiate::prelude::*;
use std::ops::{Add, Mul};

pub const X: &[f64] = &[0.7, 1.3];

#[derive(Clone, Copy, Differentiable)]
struct Span { low: f64, high: f64 }

enum Misfit { Reversed, Length }

#[differentiate]
impl TryFrom<&[f64]> for Span {
    type Error = Misfit;

    fn try_from(ends: &[f64]) -> Result<Self, Self::Error> {
        let otherwise: Self::Error = Self::Error::Length;
        match *ends {
            [low, high] if low < high => Ok(Self { low, high: high * low }),
            [_, _] => Err(Self::Error::Reversed),
            _ => Err(otherwise),
        }
    }
}

#[derive(Differentiable)]
enum Reading { Value(f64), Error }

#[differentiate]
impl TryFrom<f64> for Reading {
    type Error = &'static str;

    fn try_from(raw: f64) -> Result<Self, <Self as TryFrom<f64>>::Error> {
        if raw > 9.0 { Err("too large") } else if raw < 0.0 { Ok(Self::Error) } else { Ok(Self::Value(raw.sqrt())) }
    }
}

#[differentiate]
impl Add for Span {
    type Output = Self;

    fn add(self, other: Self::Output) -> Self::Output {
        let Self::Output { low, high } = other;
        Self::Output { low: self.low + low, high: self.high + high }
    }
}

#[differentiate]
impl Mul<f64> for Span {
    type Output = Vec<Span>;

    fn mul(self, by: f64) -> Self::Output {
        let mut all = Self::Output::new();
        all.push(Span { low: self.low * by, ..self });
        all
    }
}

#[differentiate]
trait Widen {
    type Wider;
    fn widen(&self, by: f64) -> Self::Wider;
}

#[differentiate]
impl Widen for Reading {
    type Wider = Vec<Span>;

    fn widen(&self, by: f64) -> Self::Wider {
        let mut all: Self::Wider = Self::Wider::new();
        if let Self::Value(middle) = self { all.push(Span { low: middle / by, high: middle * by }) }
        all
    }
}

#[differentiate]
impl Widen for Span {
    type Wider = Span;

    fn widen(&self, by: f64) -> Self::Wider { vec![Self::Wider { low: self.low - by, high: self.high * by }][0] }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let Ok(span) = Span::try_from(x) else { return 0.0 };
    let around = Reading::try_from(x[0]).unwrap().widen(x[1]);
    let scaled = (span.widen(x[0]) + around[0]) * x[1];
    scaled[0].low * scaled[0].high
}
