//! The Bogacki-Shampine pair, with step control, for any system.

use differentiate::prelude::*;

#[differentiate]
pub trait System {
    fn rates(&self, state: &[f64]) -> Vec<f64>;
}

#[differentiate]
fn moved(state: &[f64], by: f64, rates: &[f64]) -> Vec<f64> {
    state.iter().zip(rates).map(|(y, k)| y + by * k).collect()
}

#[differentiate(wrt(system, start))]
pub fn solve<S: System + Differentiable>(system: &S, start: &[f64], end: f64) -> Vec<f64> {
    let (mut state, mut time, mut step) = (start.to_vec(), 0.0, 0.01f64);
    while time < end {
        let h = step.min(end - time);
        let k1 = system.rates(&state);
        let k2 = system.rates(&moved(&state, 0.5 * h, &k1));
        let k3 = system.rates(&moved(&state, 0.75 * h, &k2));
        let next: Vec<f64> = (0..state.len())
            .map(|i| state[i] + h * (2.0 * k1[i] + 3.0 * k2[i] + 4.0 * k3[i]) / 9.0)
            .collect();
        let k4 = system.rates(&next);
        let gap = |i: usize| -5.0 * k1[i] + 6.0 * k2[i] + 8.0 * k3[i] - 9.0 * k4[i];
        let squares: f64 = (0..state.len()).map(|i| gap(i).powi(2)).sum();
        let error = h / 72.0 * detach(squares).sqrt() / 1e-9;
        if error <= 1.0 {
            state = next;
            time += h;
        }
        step = h * (0.9 * error.powf(-1.0 / 3.0)).clamp(0.2, 5.0);
    }
    state
}
