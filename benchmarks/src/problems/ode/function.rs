//! ode: classical Runge-Kutta steps on a chain of equations, each driven by the one before.

use differentiate::prelude::*;

const DURATION: f64 = 2.0;

#[differentiate]
fn right_hand_side(rates: &[f64], y: &[f64], slope: &mut [f64]) {
    slope[0] = rates[0];
    for i in 1..rates.len() {
        slope[i] = rates[i] * y[i - 1];
    }
}

#[differentiate]
fn advance(y: &[f64], slope: &[f64], time: f64, ahead: &mut [f64]) {
    for ((ahead, y), slope) in ahead.iter_mut().zip(y).zip(slope) {
        *ahead = y + time * slope;
    }
}

#[differentiate]
pub fn solve(rates: &[f64], steps: usize) -> Vec<f64> {
    let n = rates.len();
    let h = DURATION / steps as f64;
    let mut y = vec![0.0; n];
    let mut ahead = vec![0.0; n];
    let (mut k1, mut k2) = (vec![0.0; n], vec![0.0; n]);
    let (mut k3, mut k4) = (vec![0.0; n], vec![0.0; n]);
    for _ in 0..steps {
        right_hand_side(rates, &y, &mut k1);
        advance(&y, &k1, h / 2.0, &mut ahead);
        right_hand_side(rates, &ahead, &mut k2);
        advance(&y, &k2, h / 2.0, &mut ahead);
        right_hand_side(rates, &ahead, &mut k3);
        advance(&y, &k3, h, &mut ahead);
        right_hand_side(rates, &ahead, &mut k4);
        for i in 0..n {
            y[i] += h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
        }
    }
    y
}

#[differentiate]
pub fn last_component(rates: &[f64], steps: usize) -> f64 {
    let y = solve(rates, steps);
    y[y.len() - 1]
}
