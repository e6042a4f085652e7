//! Game theory: a logit equilibrium, by a fixed-point driver that takes a mutating closure.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.6, 3.0, 1.2, 0.4];

#[differentiate]
fn respond<const N: usize>(
    payoffs: &[[f64; N]; N],
    rival: &[f64; N],
    rationality: f64,
) -> [f64; N] {
    let mut odds = payoffs
        .each_ref()
        .map(|row| (rationality * (0..N).map(|j| row[j] * rival[j]).sum::<f64>()).exp());
    let total: f64 = odds.iter().sum();
    for p in &mut odds {
        *p /= total;
    }
    odds
}

#[differentiate]
fn iterate(
    mut state: [f64; 2],
    rounds: usize,
    mut update: impl FnMut(&[f64; 2]) -> [f64; 2],
) -> [f64; 2] {
    for _ in 0..rounds {
        state = update(&state);
    }
    state
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let row_player = [[x[1], 0.0], [x[3], 1.0]];
    let column_player = [[0.0, x[2]], [1.0, x[3]]];
    let mut movement = 0.0;
    let [first, _] = iterate([0.5; 2], 8, |mix| {
        let reply = respond(&column_player, mix, x[0]);
        let next = respond(&row_player, &reply, x[0]);
        movement += (next[0] - mix[0]).powi(2);
        next
    });
    first + movement
}
