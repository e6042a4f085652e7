//! Scaled forward algorithm of a two-state hidden Markov model: a local closure, byte-string data, a Vec replaced each step.
use differentiate::prelude::*;

#[differentiate]
pub fn f(x: &[f64], tosses: &[u8]) -> f64 {
    let sigmoid = |z: f64| 1.0 / (1.0 + (-z).exp());
    let (stay0, stay1) = (sigmoid(x[0]), sigmoid(x[1]));
    let transition = [[stay0, 1.0 - stay0], [1.0 - stay1, stay1]];
    let heads = [sigmoid(x[2]), sigmoid(x[3])];
    let mut alpha = vec![0.5; 2];
    let mut log_likelihood = 0.0;
    for &toss in tosses {
        let mut next = Vec::with_capacity(2);
        for j in 0..2 {
            let prior: f64 = alpha
                .iter()
                .zip(&transition)
                .map(|(a, row)| a * row[j])
                .sum();
            next.push(
                prior
                    * if toss == b'H' {
                        heads[j]
                    } else {
                        1.0 - heads[j]
                    },
            );
        }
        let scale: f64 = next.iter().sum();
        log_likelihood += scale.ln();
        alpha = next.into_iter().map(|a| a / scale).collect();
    }
    log_likelihood
}
