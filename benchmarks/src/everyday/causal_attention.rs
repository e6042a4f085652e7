//! Causal self-attention on Vec<Vec<f64>>: a matrix alias, one matrix passed twice, softmax in place.
use differentiate::prelude::*;

pub const WIDTH: usize = 16;

type Matrix = Vec<Vec<f64>>;

#[differentiate]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b.iter()).map(|(a, b)| a * b).sum()
}

#[differentiate]
fn softmax(scores: &mut [f64]) {
    let mut total = 0.0;
    for s in scores.iter_mut() {
        *s = s.exp();
        total += *s;
    }
    scores.iter_mut().for_each(|s| *s /= total);
}

#[differentiate]
fn attend(q: &Matrix, k: &Matrix, v: &Matrix) -> Matrix {
    let scale = (q[0].len() as f64).sqrt().recip();
    let mut out = vec![vec![0.0; v[0].len()]; q.len()];
    for (t, query) in q.iter().enumerate() {
        let mut weights: Vec<f64> = k[..=t].iter().map(|key| scale * dot(query, key)).collect();
        softmax(&mut weights);
        for (w, value) in weights.iter().zip(v) {
            for (o, c) in out[t].iter_mut().zip(value) {
                *o += w * c;
            }
        }
    }
    out
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let split = x.len() - WIDTH * WIDTH;
    let tokens: Matrix = x[..split].chunks(WIDTH).map(<[f64]>::to_vec).collect();
    let queries: Matrix = tokens
        .iter()
        .map(|t| x[split..].chunks(WIDTH).map(|row| dot(row, t)).collect())
        .collect();
    attend(&queries, &tokens, &tokens)
        .iter()
        .flatten()
        .map(|v| v.tanh())
        .sum()
}
