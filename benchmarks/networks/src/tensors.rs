//! The networks on `Tensor`.

use crate::contestant::{Contestant, Result, time};
use crate::problem::{Problem, Task};
use differentiate::nn::{Mlp, cross_entropy, mse};
use differentiate::{parameters, prelude::*};

#[differentiate(wrt(model))]
fn regression(model: &Mlp, inputs: &Tensor, targets: &Tensor) -> f32 {
    mse(&model.forward(inputs), targets)
}

#[differentiate(wrt(model))]
fn classification(model: &Mlp, inputs: &Tensor, classes: &[usize]) -> f32 {
    cross_entropy(&model.forward(inputs), classes)
}

pub struct Network<'a>(pub &'a Problem);

impl Network<'_> {
    fn step(&self) -> (f32, Gradient<Mlp>) {
        let (model, inputs) = (&self.0.model, &self.0.inputs);
        match &self.0.task {
            Task::Regression(targets) => regression::value_and_grad(model, inputs, targets),
            Task::Classification(classes) => classification::value_and_grad(model, inputs, classes),
        }
    }
}

impl Contestant for Network<'_> {
    fn outcome(&mut self) -> Result<(f64, Vec<f64>)> {
        let (loss, gradient) = self.step();
        Ok((loss.into(), parameters::flatten(&gradient)))
    }

    fn seconds(&mut self, steps: u32) -> Result<f64> {
        Ok(time(steps, || self.step()))
    }
}
