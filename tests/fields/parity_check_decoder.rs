//! Coding theory: belief propagation for a Hamming code, on ragged message tables.
use differentiate::prelude::*;

pub const X: &[f64] = &[1.2, -0.4, 0.9, 1.7, 0.3, -0.8, 1.1];

const CHECKS: &[&[usize]] = &[&[0, 1, 2, 4], &[0, 1, 3, 5], &[0, 2, 3, 6]];

#[differentiate]
fn beliefs(channel: &[f64], messages: &[Vec<f64>]) -> Vec<f64> {
    let mut total = channel.to_owned();
    for (bits, row) in CHECKS.iter().zip(messages) {
        bits.iter()
            .zip(row)
            .for_each(|(&bit, message)| total[bit] += message);
    }
    total
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut messages: Vec<Vec<f64>> = CHECKS.iter().map(|bits| vec![0.0; bits.len()]).collect();
    for _ in 0..3 {
        let belief = beliefs(x, &messages);
        for (row, bits) in messages.iter_mut().zip(CHECKS) {
            let incoming: Vec<_> = row
                .iter()
                .zip(*bits)
                .map(|(m, &bit)| ((belief[bit] - m) / 2.0).tanh())
                .collect();
            for (k, message) in row.iter_mut().enumerate() {
                let others: f64 = incoming[..k].iter().chain(&incoming[k + 1..]).product();
                *message = 2.0 * others.atanh();
            }
        }
    }
    beliefs(x, &messages)
        .iter()
        .map(|llr| (-llr).exp().ln_1p())
        .sum()
}
