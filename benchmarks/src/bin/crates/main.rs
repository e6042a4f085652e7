//! Programs of several files, with traits, operators and generics: each derivative over its plain function.

mod foreign;
#[allow(dead_code, clippy::all, reason = "the program keeps its own style")]
mod hierarchical;
mod mesh;
mod orbits;
mod pairs;
mod regression;
mod solver;
mod tables;

use benchmarks::check;
use benchmarks::random::Random;
use benchmarks::timing::{best_seconds, seconds};
use std::hint::black_box;

/// Enough calls are timed together to fill this many seconds, since some take less than the clock's step.
const BATCH: f64 = 2e-4;

fn noise(count: usize, seed: u64) -> Vec<f64> {
    Random::seeded(seed)
        .uniform(count)
        .iter()
        .map(|draw| draw - 0.5)
        .collect()
}

/// Holds a gradient against a central difference along one direction.
fn verify(x: &[f64], gradient: &[f64], plain: impl Fn(&[f64]) -> f64) {
    let direction = check::direction(x.len());
    let along = gradient.iter().zip(&direction).map(|(g, v)| g * v).sum();
    check::slopes("the slope", &[along], |x| vec![plain(x)], x, &direction).unwrap();
}

fn report<A, B>(name: &str, plain: impl Fn() -> A, derivative: impl Fn() -> B) {
    let calls = (BATCH / seconds(&plain)).clamp(1.0, 1000.0) as u32;
    let [plain, derivative] = best_seconds([
        &|| (0..calls).for_each(|_| drop(black_box(plain()))),
        &|| (0..calls).for_each(|_| drop(black_box(derivative()))),
    ]);
    let microseconds = plain * 1e6 / f64::from(calls);
    println!("{name:28}{microseconds:10.2}{:10.2}", derivative / plain);
}

fn main() {
    println!("{:28}{:>10}{:>10}", "", "plain, µs", "÷ plain");
    hierarchical::run();
    orbits::run();
    regression::run();
    pairs::run();
    solver::run();
    mesh::run();
    tables::run();
    foreign::run();
}
