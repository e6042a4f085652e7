//! The value and gradient of a curved, heavy-tailed density, as a sampler asks for them millions of times.

use std::hint::black_box;

use benchmarks::check::{ROUNDING, compare};
use benchmarks::timing::best_seconds;
use differentiate::prelude::*;
use nalgebra::SVector;
use num_dual::DualNum;

const CALLS: u32 = 10_000;

#[differentiate]
fn energy(x: &[f64]) -> f64 {
    let mut total = 0.0;
    for pair in x.windows(2) {
        let (bend, shift) = (pair[1] - pair[0] * pair[0], 1.0 - pair[0]);
        total += 10.0 * bend * bend + shift * shift / (1.0 + pair[1] * pair[1]);
    }
    2.5 * (1.0 + total).ln()
}

fn energy_on_duals<D: DualNum<Primitive = f64> + Copy>(x: &[D]) -> D {
    let mut total = D::zero();
    for pair in x.windows(2) {
        let (bend, shift) = (pair[1] - pair[0] * pair[0], -pair[0] + 1.0);
        total += bend * bend * 10.0 + shift * shift / (pair[1] * pair[1] + 1.0);
    }
    (total + 1.0).ln() * 2.5
}

fn by_hand<const N: usize>(x: &[f64; N]) -> (f64, [f64; N]) {
    let (mut total, mut slopes) = (0.0, [0.0; N]);
    for i in 0..N - 1 {
        let (bend, shift) = (x[i + 1] - x[i] * x[i], 1.0 - x[i]);
        let damped = shift / (1.0 + x[i + 1] * x[i + 1]);
        total += 10.0 * bend * bend + shift * damped;
        slopes[i] -= 40.0 * bend * x[i] + 2.0 * damped;
        slopes[i + 1] += 20.0 * bend - 2.0 * damped * damped * x[i + 1];
    }
    let scale = 2.5 / (1.0 + total);
    (2.5 * (1.0 + total).ln(), slopes.map(|slope| scale * slope))
}

/// Dual numbers need the size at compile time, so each row has a function that knows it too.
#[differentiate]
fn of_2(x: &[f64; 2]) -> f64 {
    energy(x)
}

#[differentiate]
fn of_4(x: &[f64; 4]) -> f64 {
    energy(x)
}

#[differentiate]
fn of_8(x: &[f64; 8]) -> f64 {
    energy(x)
}

fn repeated<X, R>(x: &X, call: impl Fn(&X) -> R) -> impl Fn() {
    move || (0..CALLS).for_each(|_| drop(black_box(call(black_box(x)))))
}

fn row<const N: usize>(ours: impl Fn(&[f64; N]) -> (f64, [f64; N])) {
    let x: [f64; N] = std::array::from_fn(|i| 0.3 + 0.1 * i as f64);
    let duals = |x: &[f64; N]| {
        let (value, gradient) =
            num_dual::gradient(|x| energy_on_duals(x.as_slice()), &SVector::from(*x));
        (value, <[f64; N]>::from(gradient))
    };
    let on_a_slice = |x: &[f64; N]| {
        let mut gradient = [0.0; N];
        (energy::grad_into(black_box(x), &mut gradient), gradient)
    };
    let flat = |(value, gradient): (f64, [f64; N])| [&[value], &gradient[..]].concat();
    for got in [ours(&x), on_a_slice(&x), duals(&x)] {
        compare("a gradient", &flat(got), &flat(by_hand(&x)), ROUNDING).unwrap();
    }
    let times = best_seconds([
        &repeated(&x, |x| energy(x)),
        &repeated(&x, &ours),
        &repeated(&x, on_a_slice),
        &repeated(&x, duals),
        &repeated(&x, by_hand),
    ]);
    let cells = times.map(|time| format!("{:10.1}", time * 1e9 / f64::from(CALLS)));
    println!("{N:6}{}", cells.concat());
}

fn main() {
    println!("inputs     plain     array     slice  num-dual   by hand    (ns)");
    row(of_2::value_and_grad);
    row(of_4::value_and_grad);
    row(of_8::value_and_grad);
}
