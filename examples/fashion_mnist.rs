//! Classifies Fashion-MNIST with a network of one hidden layer.
//!
//! `cargo run --release --example fashion_mnist [folder with the four .gz files]`

#[path = "support/fashion.rs"]
mod fashion;
#[path = "support/progress.rs"]
mod progress;

use differentiate::nn::rand::{SeedableRng, rngs::SmallRng, seq::SliceRandom};
use differentiate::nn::{Activation, Mlp, cross_entropy};
use differentiate::optim::{Adam, Optimizer};
use differentiate::prelude::*;
use fashion::{CLASSES, DEBIAN_FOLDER, Examples, PIXELS};
use progress::show_progress;
use std::{env, process::ExitCode};

const EPOCHS: usize = 10;
const BATCH: usize = 128;
const RATE: f64 = 2e-3;

#[differentiate(wrt(model))]
fn loss(model: &Mlp, images: &Tensor, labels: &[usize]) -> f32 {
    cross_entropy(&model.forward(images), labels)
}

impl Examples {
    fn accuracy(&self, model: &Mlp) -> f64 {
        let guesses = model.forward(&self.images).argmax(1);
        let correct = guesses
            .iter()
            .zip(&self.labels)
            .filter(|(guess, label)| guess == label);
        correct.count() as f64 / guesses.len() as f64
    }
}

/// Returns the loss of every step.
fn train(model: &mut Mlp, examples: &Examples, rng: &mut SmallRng) -> Vec<f32> {
    let mut optimizer = Optimizer::new(model, Adam::new(RATE));
    let mut order: Vec<usize> = (0..examples.labels.len()).collect();
    let (steps, mut losses) = (EPOCHS * order.len().div_ceil(BATCH), Vec::new());
    for _ in 0..EPOCHS {
        order.shuffle(rng);
        for batch in order.chunks(BATCH) {
            let images = examples.images.index_select(0, batch);
            let labels: Vec<usize> = batch.iter().map(|&index| examples.labels[index]).collect();
            let (value, gradient) = loss::value_and_grad(model, &images, &labels);
            optimizer.set_rate(RATE * (1.0 - losses.len() as f64 / steps as f64));
            optimizer.step(model, &gradient);
            losses.push(value);
            show_progress(losses.len(), steps, value);
        }
    }
    losses
}

fn plot(losses: &[f32]) {
    const ROWS: usize = 12;
    let mean = |part: &[f32]| part.iter().sum::<f32>() / part.len() as f32;
    let columns: Vec<f32> = losses.chunks(losses.len().div_ceil(60)).map(mean).collect();
    let top = columns.iter().copied().fold(0.0, f32::max);
    for row in (1..=ROWS).rev() {
        let level = top * (row as f32 / ROWS as f32);
        let line: String = columns
            .iter()
            .map(|&loss| if loss >= level { '*' } else { ' ' })
            .collect();
        println!("{level:5.2} |{}", line.trim_end());
    }
    println!(
        "      +{} loss over {} steps",
        "-".repeat(columns.len()),
        losses.len()
    );
}

fn main() -> ExitCode {
    let folder = env::args()
        .nth(1)
        .unwrap_or_else(|| DEBIAN_FOLDER.to_owned());
    let (training, test) = match fashion::read(&folder) {
        Ok(examples) => examples,
        Err(error) => {
            eprintln!("{error}");
            return ExitCode::FAILURE;
        }
    };
    let rng = &mut SmallRng::seed_from_u64(0);
    let mut model = Mlp::new(&[PIXELS, 256, CLASSES], Activation::Relu, rng);
    plot(&train(&mut model, &training, rng));
    println!("test accuracy: {:.3}", test.accuracy(&model));
    ExitCode::SUCCESS
}
