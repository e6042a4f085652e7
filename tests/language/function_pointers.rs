//! Calls through `fn` pointers to annotated functions: in tables, in fields, and as arguments.
use differentiate::prelude::*;

pub const X: &[f64] = &[2.0, 0.5];

#[differentiate]
fn saturating(b: &[f64], t: f64) -> f64 { b[0] * (1.0 - (-b[1] * t).exp()) }

#[differentiate]
fn power(b: &[f64], t: f64) -> f64 { b[0] * t.powf(b[1]) }

#[differentiate]
fn doubled(v: f64) -> f64 { 2.0 * v }

#[differentiate]
fn cubed(v: f64) -> f64 { v * v * v }

type Curve = fn(&[f64], f64) -> f64;

const CURVES: [Curve; 2] = [saturating, power];

struct Problem { curve: Curve, at: f64 }

static PROBLEMS: [Problem; 2] = [Problem { curve: power, at: 0.4 }, Problem { curve: saturating, at: 2.5 }];

#[derive(Differentiable)]
struct Unit { gain: f64, #[differentiable(skip)] response: fn(f64) -> f64 }

#[differentiate]
impl Unit {
    fn apply(&self, v: f64) -> f64 { (self.response)(self.gain * v) }
}

fn response_number(n: usize) -> fn(f64) -> f64 { if n == 0 { doubled } else { cubed } }

#[differentiate]
fn squared_error(curve: fn(&[f64], f64) -> f64, b: &[f64]) -> f64 { (curve(b, 0.9) - 1.0).powi(2) }

#[differentiate]
fn read(x: &[f64], at: &mut usize) -> f64 {
    *at += 1;
    x[*at - 1]
}

#[differentiate]
fn applied(v: f64, response: fn(f64) -> f64) -> f64 { response(v) }

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut total: f64 = CURVES.iter().map(|curve| curve(x, 1.3)).sum();
    for problem in &PROBLEMS {
        total += (problem.curve)(x, problem.at) * squared_error(problem.curve, x);
    }
    for n in 0..2 {
        total += Unit { gain: x[0], response: response_number(n) }.apply(x[1]);
    }
    let mut at = 0;
    total += applied(read(x, &mut at), response_number(at));
    let chosen = if x[0] > x[1] { cubed } else { doubled };
    total * CURVES[1](x, x[1]) + chosen(x[1])
}
