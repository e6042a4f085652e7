//! Skipped and integer fields, with plain methods called on them.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.3, -1.2, 0.7, 1.5];

#[derive(Clone)]
pub struct Config {
    steps: usize,
    rate: f64,
}

impl Config {
    fn horizon(&self) -> f64 {
        self.steps as f64 * self.rate
    }
}

pub struct Noise(u64);

impl Noise {
    fn draw(&mut self) -> f64 {
        self.0 = self.0 * 5 % 13;
        self.0 as f64 / 13.0
    }
}

#[derive(Differentiable)]
pub struct Model {
    w: Vec<f64>,
    n: usize,
    name: String,
    order: Vec<usize>,
    #[differentiable(skip)]
    config: Config,
    #[differentiable(skip)]
    noise: Noise,
    #[differentiable(skip)]
    scale: f64,
}

#[differentiate]
impl Model {
    fn peek(&self) -> f64 {
        let size = self.n.pow(2) as f64 + self.name.len() as f64;
        let mut s = self.config.horizon() * self.w[0] * size + self.scale * self.config.rate;
        for &i in &self.order {
            s += self.w[i] * self.scale.sin();
        }
        for _ in 0..self.config.steps {
            s *= 0.9;
        }
        s / self.w.len() as f64
    }
    fn step(&mut self) -> f64 {
        let z = self.noise.draw();
        self.w[1] *= z;
        self.n += 1;
        self.w[1] * self.peek()
    }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let mut m = Model {
        w: x.to_vec(),
        n: 2,
        name: "m".to_string(),
        order: vec![3, 1],
        config: Config {
            steps: 2,
            rate: 0.1,
        },
        noise: Noise(3),
        scale: 1.5,
    };
    m.step() + m.step()
}
