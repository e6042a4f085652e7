use differentiate::prelude::*;
use std::marker::PhantomData;

struct Deg;
struct Rad;

#[derive(Differentiable)]
struct Angle<Unit>(f64, #[differentiable(skip)] PhantomData<Unit>);

impl From<Angle<Deg>> for Angle<Rad> {
    fn from(angle: Angle<Deg>) -> Self { Angle(angle.0.to_radians(), PhantomData) }
}

#[differentiate]
fn sine(angle: Angle<Deg>) -> f64 {
    let angle: Angle<Rad> = angle.into();
    angle.0.sin()
}

#[derive(Differentiable)]
struct Raw { level: f64 }

#[derive(Differentiable)]
struct Checked { level: f64 }

impl TryFrom<Raw> for Checked {
    type Error = ();
    fn try_from(raw: Raw) -> Result<Self, ()> { Ok(Checked { level: raw.level.exp() }) }
}

#[differentiate]
fn checked(x: f64) -> f64 {
    let checked: Checked = Raw { level: x }.try_into().unwrap();
    checked.level
}

fn main() {}
