//! The smallest network on plain arrays.

use crate::contestant::{Contestant, Result, time};
use crate::problem::{Problem, Task};
use differentiate::{parameters, prelude::*};

#[derive(Differentiable)]
struct Layer<const INPUTS: usize, const OUTPUTS: usize> {
    weight: [[f32; INPUTS]; OUTPUTS],
    bias: [f32; OUTPUTS],
}

impl<const INPUTS: usize, const OUTPUTS: usize> Layer<INPUTS, OUTPUTS> {
    const ZERO: Self = Self {
        weight: [[0.0; INPUTS]; OUTPUTS],
        bias: [0.0; OUTPUTS],
    };

    #[differentiate]
    fn forward(&self, x: &[f32; INPUTS]) -> [f32; OUTPUTS] {
        let mut y: [f32; OUTPUTS] = self.bias;
        for (y, row) in y.iter_mut().zip(&self.weight) {
            for (w, x) in row.iter().zip(x) {
                *y += w * x;
            }
        }
        y
    }
}

#[derive(Differentiable)]
struct Model(Layer<3, 4>, Layer<4, 4>, Layer<4, 1>);

#[differentiate(wrt(model))]
fn loss(model: &Model, inputs: &[[f32; 3]; 4], targets: &[f32; 4]) -> f32 {
    let mut total = 0.0;
    for (x, target) in inputs.iter().zip(targets) {
        let hidden = model.0.forward(x).map(f32::tanh);
        let hidden = model.1.forward(&hidden).map(f32::tanh);
        let [guess] = model.2.forward(&hidden);
        total += (guess - target).powi(2);
    }
    total / targets.len() as f32
}

pub struct Network {
    model: Model,
    batch: ([[f32; 3]; 4], [f32; 4]),
}

impl Network {
    /// `None` for the larger networks.
    pub fn new(problem: &Problem) -> Option<Self> {
        let (Task::Regression(targets), [3, 4, 4, 1]) = (&problem.task, problem.sizes) else {
            return None;
        };
        let mut model = Model(Layer::ZERO, Layer::ZERO, Layer::ZERO);
        let mut batch = Default::default();
        parameters::fill(&mut model, &parameters::flatten(&problem.model));
        parameters::fill(
            &mut batch,
            &parameters::flatten(&(&problem.inputs, targets)),
        );
        Some(Self { model, batch })
    }

    fn step(&self) -> (f32, Gradient<Model>) {
        loss::value_and_grad(&self.model, &self.batch.0, &self.batch.1)
    }
}

impl Contestant for Network {
    fn outcome(&mut self) -> Result<(f64, Vec<f64>)> {
        let (loss, gradient) = self.step();
        Ok((loss.into(), parameters::flatten(&gradient)))
    }

    fn seconds(&mut self, steps: u32) -> Result<f64> {
        Ok(time(steps, || self.step()))
    }
}
