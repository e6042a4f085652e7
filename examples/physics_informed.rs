//! A loss that contains a derivative: a small network learns the solution of `u' = -2 t u`,
//! `u(0) = 1`, from the equation alone. The exact solution is `exp(-t²)`.
//!
//! `cargo run --release --example physics_informed`

use differentiate::prelude::*;

const END: f64 = 2.0;
const STEPS: usize = 2000;
const LEARNING_RATE: f64 = 0.02;
const MOMENTUM: f64 = 0.95;

#[derive(Differentiable)]
struct Neuron {
    slope: f64,
    offset: f64,
    height: f64,
}

/// `wrt(t)` makes `solution::grad` the derivative in time. Differentiating through that
/// derivative, as `loss::grad` does, takes `second_order`.
#[differentiate(second_order, wrt(t))]
fn solution(network: &[Neuron], t: f64) -> f64 {
    let mut u = 0.0;
    for neuron in network {
        u += neuron.height * (neuron.slope * t + neuron.offset).tanh();
    }
    u
}

#[differentiate(wrt(network))]
fn loss(network: &[Neuron], times: &[f64]) -> f64 {
    // A plain call would hold `network` constant. A nested derivative lets its gradient through.
    let (start, _) = solution::value_and_grad(network, 0.0);
    let mut violation = 0.0;
    for &t in times {
        let (u, du_dt) = solution::value_and_grad(network, t);
        violation += (du_dt + 2.0 * t * u).powi(2);
    }
    (start - 1.0).powi(2) + violation / times.len() as f64
}

/// `count` evenly spaced times from 0 to `END`.
fn grid(count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |i| END * f64::from(i) / f64::from(count - 1))
}

fn main() {
    let times: Vec<f64> = grid(20).collect();
    let centred_at = |t: f64| Neuron {
        slope: 1.5,
        offset: -1.5 * t,
        height: 0.0,
    };
    let mut network: Vec<Neuron> = grid(6).map(centred_at).collect();

    let mut previous = zero_gradient(&network);
    for step in 0..=STEPS {
        let (value, mut velocity) = loss::value_and_grad(&network, &times);
        for (now, before) in velocity.iter_mut().zip(&previous) {
            now.slope += MOMENTUM * before.slope;
            now.offset += MOMENTUM * before.offset;
            now.height += MOMENTUM * before.height;
        }
        network.add_scaled(&velocity, -LEARNING_RATE);
        previous = velocity;
        if step % 400 == 0 {
            println!("step {step:4}: loss {value:.2e}");
        }
    }
    for t in grid(5) {
        let (learned, exact) = (solution(&network, t), (-t * t).exp());
        println!("u({t:.1}) = {learned:.4}, exactly {exact:.4}");
        assert!((learned - exact).abs() < 0.01);
    }
}
