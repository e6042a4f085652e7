//! Quantum computing: the energy of a variational circuit on a real state vector.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, 1.1, -0.7, 0.5, 0.9, -1.3];

#[derive(Differentiable)]
struct Register<const N: usize> {
    amplitudes: Vec<f64>,
}

#[differentiate]
impl<const N: usize> Register<N> {
    fn ground() -> Self {
        let mut amplitudes = vec![0.0; 1 << N];
        amplitudes[0] = 1.0;
        Self { amplitudes }
    }

    fn rotate(&mut self, qubit: usize, angle: f64) -> &mut Self {
        let (sin, cos) = (angle / 2.0).sin_cos();
        for block in self.amplitudes.chunks_mut(2 << qubit) {
            let (zeros, ones) = block.split_at_mut(1 << qubit);
            for (a, b) in zeros.iter_mut().zip(ones) {
                (*a, *b) = (cos * *a - sin * *b, sin * *a + cos * *b);
            }
        }
        self
    }

    fn controlled_not(&mut self, control: usize, target: usize) {
        for state in (0..1 << N).filter(|s| s >> control & 1 == 1 && s >> target & 1 == 0) {
            self.amplitudes.swap(state, state | 1 << target);
        }
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut register = Register::<3>::ground();
    for (gate, &angle) in x.iter().enumerate() {
        register
            .rotate(gate % 3, angle)
            .controlled_not(gate % 3, (gate + 1) % 3);
    }
    register
        .amplitudes
        .iter()
        .zip(0u32..)
        .map(|(a, state)| a * a * state.count_ones() as f64)
        .sum()
}
