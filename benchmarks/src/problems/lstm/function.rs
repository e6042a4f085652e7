//! lstm: how badly a stack of recurrent layers, with element-wise weights, predicts a sequence.

use differentiate::prelude::*;

#[differentiate]
fn sigmoid(z: f64) -> f64 {
    1.0 / (1.0 + (-z).exp())
}

/// One time step of one layer, which replaces `signal` with its output.
#[differentiate]
fn layer_step(parameters: &[f64], state: &mut [f64], signal: &mut [f64]) {
    let width = signal.len();
    let (weights, biases) = parameters.split_at(4 * width);
    let (hidden, cell) = state.split_at_mut(width);
    for j in 0..width {
        let forget = sigmoid(signal[j] * weights[j] + biases[j]);
        let input = sigmoid(hidden[j] * weights[width + j] + biases[width + j]);
        let output = sigmoid(signal[j] * weights[2 * width + j] + biases[2 * width + j]);
        let candidate = (hidden[j] * weights[3 * width + j] + biases[3 * width + j]).tanh();
        cell[j] = cell[j] * forget + input * candidate;
        hidden[j] = output * cell[j].tanh();
        signal[j] = hidden[j];
    }
}

/// `layers` has each layer's weights and biases; `ends` the input scale, output scale and offset.
#[differentiate(wrt(layers, ends))]
pub fn loss(layers: &[f64], ends: &[f64], initial_state: &[f64], sequence: &[f64]) -> f64 {
    let width = ends.len() / 3;
    let steps = sequence.len() / width - 1;
    let mut states = initial_state.to_vec();
    let mut signal = vec![0.0; width];
    let mut total = 0.0;
    for t in 0..steps {
        let (current, next) = sequence[t * width..(t + 2) * width].split_at(width);
        for j in 0..width {
            signal[j] = current[j] * ends[j];
        }
        for (layer, state) in layers
            .chunks_exact(8 * width)
            .zip(states.chunks_exact_mut(2 * width))
        {
            layer_step(layer, state, &mut signal);
        }
        for j in 0..width {
            signal[j] = signal[j] * ends[width + j] + ends[2 * width + j];
        }
        let normaliser = (2.0 + signal.iter().map(|y| y.exp()).sum::<f64>()).ln();
        for (seen, y) in next.iter().zip(&signal) {
            total += seen * (y - normaliser);
        }
    }
    -total / (steps * width) as f64
}
