//! Audio: a cascade of stateful biquad filters, run by a fold over `iter_mut`.
use differentiate::prelude::*;
use std::f64::consts::TAU;

pub const X: &[f64] = &[0.05, 0.9, 0.2, 1.4];

#[derive(Default, Differentiable)]
struct Biquad {
    b: [f64; 3],
    a: [f64; 2],
    state: [f64; 2],
}

#[differentiate]
impl Biquad {
    fn low_pass(frequency: f64, q: f64) -> Self {
        let (sin, cos) = (TAU * frequency).sin_cos();
        let alpha = sin / (2.0 * q);
        let a0 = 1.0 + alpha;
        Biquad {
            b: [0.5, 1.0, 0.5].map(|k| k * (1.0 - cos) / a0),
            a: [-2.0 * cos / a0, (1.0 - alpha) / a0],
            ..Default::default()
        }
    }

    fn process(&mut self, input: f64) -> f64 {
        let [s1, s2] = self.state;
        let output = self.b[0].mul_add(input, s1);
        self.state = [
            self.b[1] * input - self.a[0] * output + s2,
            self.b[2] * input - self.a[1] * output,
        ];
        output
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut stages: Vec<_> = x
        .chunks_exact(2)
        .map(|p| Biquad::low_pass(p[0], p[1]))
        .collect();
    let energy: f64 = (0..32)
        .map(|n| if n % 8 < 4 { 1.0 } else { -1.0 })
        .map(|sample| {
            stages
                .iter_mut()
                .fold(sample, |signal, stage| stage.process(signal))
        })
        .map(|y| y * y)
        .sum();
    (energy / 32.0).sqrt()
}
