//! Finds the damping of a pendulum from its energy after 100,000 steps, without storing them.

use differentiate::prelude::*;

const STEPS: usize = 100_000;
const DT: f64 = 1e-4;

#[differentiate]
fn final_energy(damping: f64) -> f64 {
    let (mut angle, mut speed) = (1.0_f64, 0.0);
    #[checkpoint]
    for _ in 0..STEPS {
        speed -= DT * (9.81 * angle.sin() + damping * speed);
        angle += DT * speed;
    }
    0.5 * speed * speed + 9.81 * (1.0 - angle.cos())
}

fn main() {
    let (measured, mut damping) = (final_energy(0.2), 0.1);
    for round in 0..6 {
        let (energy, slope) = final_energy::value_and_grad(damping);
        println!("round {round}: damping {damping:.9}, energy {energy:.6}");
        damping -= (energy - measured) / slope;
    }
    assert!((damping - 0.2).abs() < 1e-9);
}
