//! Constant structs that are paired with differentiated values keep their plain methods.
use differentiate::prelude::*;

pub const X: &[f64] = &[0.7, 1.3, -0.4, 0.9, 1.1];

struct Sample { time: f64, count: f64 }

impl Sample {
    fn weight(&self) -> f64 { self.count / self.time }
}

const SAMPLES: [Sample; 3] = [Sample { time: 1.0, count: 2.0 }, Sample { time: 3.0, count: 0.5 }, Sample { time: 2.0, count: 5.0 }];

#[derive(Differentiable)]
struct Fit {
    levels: Vec<f64>,
    #[differentiable(skip)]
    samples: Vec<Sample>,
}

#[differentiate]
impl Fit {
    fn score(&self) -> f64 { self.samples.iter().zip(&self.levels).map(|(sample, level)| sample.weight() * level * level).sum() }
}

#[differentiate]
pub fn f(x: &[f64]) -> f64 {
    let filtered: f64 = x.iter().zip(&SAMPLES).filter(|(v, _)| **v > 0.0).map(|(v, sample)| sample.weight() * v).sum();
    let later: f64 = x.iter().filter(|v| **v > 0.0).zip(&SAMPLES).enumerate().map(|(i, (v, sample))| sample.weight() * v.powi(i as i32)).sum();
    let whole: f64 = x.iter().map(|v| v.sin()).zip(&SAMPLES).map(|pair| pair.1.weight() * pair.0).sum();
    let fit = Fit { levels: x.to_vec(), samples: vec![Sample { time: 2.0, count: 3.0 }] };
    filtered * later + whole * fit.score()
}
