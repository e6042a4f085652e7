//! `first_chunk` and its kin, shared and mutable, with and without their length written.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.4, -0.9, 1.3, 0.7, 2.1];

#[derive(Differentiable)]
struct Samples { values: Vec<f64> }

#[differentiate]
fn area(sides: &[f64; 2]) -> f64 { sides[0] * sides[1].sin() }

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let (&[a, b], rest) = x.split_first_chunk::<2>().unwrap();
    let Some((before, last)) = rest.split_last_chunk() else { return 0.0 };
    let mut total = a * b.exp() + before[0] * area(last);
    if let Some(too_many) = x.first_chunk::<6>() {
        total += too_many[0];
    }
    let mut samples = Samples { values: x.iter().map(|it| it * total).collect() };
    if let Some([p, q]) = samples.values.last_chunk_mut() {
        *p *= *q;
    }
    let (front, back) = samples.values.split_first_chunk_mut::<2>().unwrap();
    front[1] += back[1] * a;
    *front = [front[1], front[0] * back[0]];
    let (early, late) = samples.values.split_last_chunk_mut::<1>().unwrap();
    late[0] *= early[1];
    samples.values.first_chunk_mut::<1>().unwrap()[0] *= b;
    let copy: [f64; 3] = *samples.values.last_chunk().unwrap();
    area(samples.values.first_chunk().unwrap()) + copy[0] * copy[1] + copy[2] + area(&*x.last_chunk::<2>().unwrap())
}
