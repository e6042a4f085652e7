//! Bodies under gravity, with a vector type and its operators in a module of their own.

mod geometry;

use crate::{noise, report, verify};
use differentiate::prelude::*;
use geometry::Vector;
use std::collections::HashMap;
use std::hint::black_box;

#[differentiate]
fn spread(start: &[f64]) -> f64 {
    let mut at: Vec<Vector> = start.chunks(3).map(Vector::new).collect();
    let mut speed = vec![Vector::default(); at.len()];
    for _ in 0..20 {
        for i in 0..at.len() {
            let mut pull = Vector::default();
            for j in 0..at.len() {
                let d = at[j] - at[i];
                let r2 = d.dot(d) + 0.1;
                pull = pull + d * (1.0 / (r2 * r2.sqrt()));
            }
            speed[i] = speed[i] + pull * 0.01;
        }
        for i in 0..at.len() {
            at[i] = at[i] + speed[i] * 0.01;
        }
    }
    at.iter().map(|p| p.dot(*p)).sum()
}

/// A caller on the general path.
#[differentiate(wrt(start))]
fn weighted(start: &[f64], settings: &HashMap<String, String>) -> f64 {
    spread(start) * settings["weight"].parse::<f64>().unwrap()
}

pub fn run() {
    let (x, along) = (noise(144, 1), noise(144, 2));
    let settings = [("weight".to_string(), "0.5".to_string())].into();
    verify(&x, &spread::grad(&x), spread);
    verify(&x, &weighted::grad(&x, &settings), |x| {
        weighted(x, &settings)
    });
    let plain = || spread(black_box(&x));
    report("orbits, grad", plain, || spread::grad(black_box(&x)));
    report("orbits, vjp", plain, || spread::vjp(black_box(&x)).1(1.0));
    report("orbits, jvp", plain, || spread::jvp(black_box(&x), &along));
    report("orbits, from general code", plain, || {
        weighted::grad(black_box(&x), &settings)
    });
}
