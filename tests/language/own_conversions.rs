//! Annotated impls of `From`, `AsRef`, `Sum`, `Product` and `Default`.
use differentiate::prelude::*;
use std::iter::{Product, Sum};
use std::ops::Add;

pub const X: &[f64] = &[0.7, 1.3, -0.4];

#[derive(Clone, Copy, Differentiable)]
struct Spot { x: f64, y: f64 }

#[derive(Clone, Copy, Differentiable)]
struct Angle(f64);

#[differentiate]
impl From<(f64, f64)> for Spot {
    fn from((x, y): (f64, f64)) -> Self { Spot { x, y } }
}

#[differentiate]
impl From<Angle> for Spot {
    fn from(angle: Angle) -> Spot { Self::from((angle.0.cos(), angle.0.sin())) }
}

#[differentiate]
impl From<f64> for Angle {
    fn from(turns: f64) -> Self { Angle(6.0 * turns) }
}

#[differentiate]
impl From<Spot> for f64 {
    fn from(spot: Spot) -> f64 { spot.x.hypot(spot.y) }
}

#[differentiate]
impl Default for Spot {
    fn default() -> Self { Spot { x: 0.0, y: 0.5 } }
}

#[differentiate]
impl Add for Spot {
    type Output = Spot;
    fn add(self, other: Spot) -> Spot { Spot { x: self.x + other.x, y: self.y + other.y } }
}

#[differentiate]
impl Sum for Spot {
    fn sum<I: Iterator<Item = Self>>(spots: I) -> Self { spots.fold(Spot::default(), |all, spot| all + spot) }
}

#[differentiate]
impl<'a> Sum<&'a Spot> for Spot {
    fn sum<I: Iterator<Item = &'a Spot>>(spots: I) -> Self { spots.copied().sum() }
}

#[differentiate]
impl Product for Angle {
    fn product<I>(angles: I) -> Self where I: Iterator<Item = Angle> {
        let mut all = 0.0;
        for angle in angles { all += angle.0; }
        Angle(all)
    }
}

#[derive(Differentiable)]
enum Few { One([f64; 1]), Two([f64; 2]) }

#[differentiate]
impl AsRef<[f64]> for Few {
    fn as_ref(&self) -> &[f64] {
        match self {
            Few::One(items) => items,
            Few::Two(items) => items,
        }
    }
}

#[derive(Differentiable)]
struct Route { start: Option<Spot>, legs: u32, few: Box<Few> }

#[differentiate]
fn area(corner: impl Into<Spot>) -> f64 {
    let corner: Spot = corner.into();
    corner.x * corner.y
}

#[differentiate]
fn ends(values: impl AsRef<[f64]>) -> f64 {
    let values = values.as_ref();
    values[0] * values[values.len() - 1].sin()
}

#[derive(Differentiable)]
struct Many { items: Vec<f64>, middle: std::ops::Range<usize> }

#[differentiate]
impl AsRef<[f64]> for Many {
    fn as_ref(&self) -> &[f64] { &self.items }
}

#[differentiate]
fn scaled(factor: impl Into<f64>, v: f64) -> f64 { factor.into() * v }

#[differentiate]
fn of_many(x: &[f64]) -> f64 {
    let many = Many { items: x.to_vec(), middle: 1..3 };
    let product: f64 = [&many].iter().map(|it| it.as_ref()[0] * many.as_ref()[2]).sum();
    scaled(2u8, product) * scaled(x[1], x[many.middle].iter().sum::<f64>())
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let angle: Angle = x[0].into();
    let spots: Vec<Spot> = x.iter().map(|v| Angle::from(*v)).map(Spot::from).collect();
    let (all, again): (Spot, Spot) = (spots.iter().sum(), spots.iter().map(|spot| *spot + *spot).sum::<Spot>());
    let turned: Angle = x.iter().map(|v| Angle(v * v)).product();
    let route = Route { start: Some((x[1], x[2]).into()), legs: 2, few: Box::new(Few::Two([x[0], x[1]])) };
    let legs: f64 = route.legs.into();
    let lent = Few::One([x[2]]).as_ref()[0] * route.few.as_ref().as_ref().iter().sum::<f64>();
    area(angle) + area(all) * area((x[0], 2.0)) + f64::from(again) * turned.0
        + route.start.as_ref().unwrap().x * legs * lent
        + of_many(x) + ends(x) * ends([x[1], x[0]]) * ends(&x.to_vec())
}
