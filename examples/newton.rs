//! Finds the shape of a hanging chain of springs by Newton's method, with `hessian`.
//!
//! `cargo run --example newton`

mod support;

use differentiate::prelude::*;
use support::{norm, solve};

const JOINTS: usize = 5;
const SPAN: f64 = 6.0;
const REST_LENGTH: f64 = 0.9;
const STIFFNESS: f64 = 20.0;
const WEIGHT: f64 = 1.0;

#[differentiate(second_order)]
fn spring_energy(dx: f64, dy: f64) -> f64 {
    0.5 * STIFFNESS * (dx.hypot(dy) - REST_LENGTH).powi(2)
}

/// `joints` holds x and y of each joint in turn. The ends are fixed at (0, 0) and (`SPAN`, 0).
#[differentiate(second_order)]
fn energy(joints: &[f64]) -> f64 {
    let (mut x, mut y) = (0.0, 0.0);
    let mut total = 0.0;
    for joint in joints.chunks(2) {
        total += spring_energy(joint[0] - x, joint[1] - y) + WEIGHT * joint[1];
        (x, y) = (joint[0], joint[1]);
    }
    total + spring_energy(SPAN - x, y)
}

fn main() {
    let spacing = SPAN / (JOINTS + 1) as f64;
    let mut joints: Vec<f64> = (1..=JOINTS)
        .flat_map(|i| [spacing * i as f64, 0.0])
        .collect();
    for iteration in 0..20 {
        let (value, gradient) = energy::value_and_grad(&joints);
        let force = norm(&gradient);
        println!("iteration {iteration}: energy {value:9.6}, net force {force:.1e}");
        if force < 1e-10 {
            break;
        }
        let step = solve(energy::hessian(&joints).as_slice(), &gradient);
        joints.add_scaled(&step, -1.0);
    }
    for joint in joints.chunks(2) {
        println!("joint at ({:.4}, {:.4})", joint[0], joint[1]);
    }
    assert!(norm(&energy::grad(&joints)) < 1e-8);
}
