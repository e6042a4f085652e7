//! The networks and their batches.

use crate::contestant::Result;
use differentiate::nn::rand::{SeedableRng, rngs::SmallRng};
use differentiate::nn::{Activation, Mlp, uniform};
use differentiate::{Tensor, parameters};
use std::{iter, path::Path};

pub enum Task {
    /// The mean squared error of a tanh network.
    Regression(Tensor),
    /// The cross-entropy of a ReLU network.
    Classification(Vec<usize>),
}

pub struct Problem {
    pub sizes: &'static [usize],
    pub model: Mlp,
    pub inputs: Tensor,
    pub task: Task,
}

impl Problem {
    pub fn all() -> [Self; 3] {
        let rng = &mut SmallRng::seed_from_u64(0);
        let sizes = &[3, 4, 4, 1];
        let tiny = Self {
            sizes,
            model: Mlp::new(sizes, Activation::Tanh, rng),
            inputs: uniform(&[4, 3], 1.0, rng),
            task: Task::Regression(uniform(&[4, 1], 1.0, rng)),
        };
        let mut classifier = |sizes: &'static [usize], batch| {
            let model = Mlp::new(sizes, Activation::Relu, rng);
            let examples: Vec<_> = iter::repeat_with(|| uniform(&sizes[..1], 1.0, rng))
                .filter(|example| avoids_kinks(&model, example))
                .take(batch)
                .collect();
            Self {
                sizes,
                model,
                inputs: Tensor::stack(&examples, 0),
                task: Task::Classification((0..batch).map(|example| example % 10).collect()),
            }
        };
        [
            tiny,
            classifier(&[784, 128, 10], 64),
            classifier(&[784, 1024, 1024, 10], 256),
        ]
    }

    pub fn name(&self) -> String {
        let sizes: Vec<_> = self.sizes.iter().map(usize::to_string).collect();
        format!("{}, batch {}", sizes.join("-"), self.inputs.size(0))
    }

    /// Writes the files that the peers read: `model`, and a `batch` of inputs and answers.
    pub fn save(&self, folder: &Path) -> Result<()> {
        let answers = match &self.task {
            Task::Regression(targets) => targets.clone(),
            Task::Classification(classes) => {
                Tensor::from_fn(&[classes.len()], |index| classes[index[0]] as f32)
            }
        };
        parameters::save(&self.model, folder.join("model"))?;
        Ok(parameters::save(
            &(&self.inputs, answers),
            folder.join("batch"),
        )?)
    }
}

/// A ReLU whose input is within rounding of zero would be on in one library and off in another.
fn avoids_kinks(model: &Mlp, example: &Tensor) -> bool {
    let mut hidden = example.clone();
    model.layers.iter().all(|layer| {
        let sums = layer.forward(&hidden);
        hidden = sums.relu();
        sums.abs().min_over(&[0]).item() > 1e-5
    })
}
