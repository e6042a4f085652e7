//! The networks in candle.

use crate::contestant::{Contestant, Result, time};
use crate::problem::{Problem, Task};
use candle_core::backprop::GradStore;
use candle_core::{DType, Device, Module, Tensor, Var, safetensors, utils};
use candle_nn::{Linear, loss};
use std::path::Path;

pub struct Network {
    layers: Vec<Linear>,
    inputs: Tensor,
    answers: Tensor,
    is_regression: bool,
}

impl Network {
    pub fn load(problem: &Problem, folder: &Path) -> Result<Self> {
        if utils::get_num_threads() != 1 {
            return Err("set RAYON_NUM_THREADS=1, or use `cargo run` in this folder".into());
        }
        let model = safetensors::load(folder.join("model"), &Device::Cpu)?;
        let batch = safetensors::load(folder.join("batch"), &Device::Cpu)?;
        let layer = |depth| -> Result<Linear> {
            let variable = |name| Var::from_tensor(&model[&format!("layers.{depth}.{name}")]);
            let (weight, bias) = (variable("weight")?, variable("bias")?);
            Ok(Linear::new(weight.into_inner(), Some(bias.into_inner())))
        };
        let is_regression = matches!(problem.task, Task::Regression(_));
        let answer_type = if is_regression {
            DType::F32
        } else {
            DType::U32
        };
        Ok(Self {
            layers: (0..model.len() / 2).map(layer).collect::<Result<_>>()?,
            inputs: batch["0"].clone(),
            answers: batch["1"].to_dtype(answer_type)?,
            is_regression,
        })
    }

    fn step(&self) -> Result<(f32, GradStore)> {
        let mut hidden = self.layers[0].forward(&self.inputs)?;
        for layer in &self.layers[1..] {
            hidden = layer.forward(&match self.is_regression {
                true => hidden.tanh()?,
                false => hidden.relu()?,
            })?;
        }
        let loss = match self.is_regression {
            true => loss::mse(&hidden, &self.answers)?,
            false => loss::cross_entropy(&hidden, &self.answers)?,
        };
        Ok((loss.to_scalar()?, loss.backward()?))
    }
}

impl Contestant for Network {
    fn outcome(&mut self) -> Result<(f64, Vec<f64>)> {
        let ((loss, gradients), mut floats) = (self.step()?, Vec::new());
        for layer in &self.layers {
            for parameter in [Some(layer.weight()), layer.bias()].into_iter().flatten() {
                let gradient = gradients.get(parameter).ok_or("a gradient is missing")?;
                floats.extend(gradient.flatten_all()?.to_vec1::<f32>()?);
            }
        }
        Ok((loss.into(), floats.into_iter().map(f64::from).collect()))
    }

    fn seconds(&mut self, steps: u32) -> Result<f64> {
        Ok(time(steps, || self.step().expect("it has worked before")))
    }
}
