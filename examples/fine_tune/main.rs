//! Gives a published ResNet-18 a new head, and fine-tunes all of it on Fashion-MNIST.
//!
//! `cargo run --release --features rayon --example fine_tune WEIGHTS [RESULT [folder with the images]]`
//!
//! PyTorch loads the result into `timm.create_model("resnet18", num_classes=10)`.

#[path = "../support/fashion.rs"]
mod fashion;
#[path = "../support/progress.rs"]
mod progress;
mod resnet;

use differentiate::nn::rand::{SeedableRng, rngs::SmallRng, seq::SliceRandom};
use differentiate::optim::{AdamW, Optimizer};
use differentiate::{Tensor, parameters};
use fashion::{CLASSES, DEBIAN_FOLDER, Examples, SIDE};
use progress::show_progress;
use resnet::{ResNet, loss};
use std::{env, error::Error, process::ExitCode};

const HOW_TO_GET_WEIGHTS: &str =
    "Pass the path of the weights of timm/resnet18.a1_in1k (47 MB). To get them:
curl -LO https://huggingface.co/timm/resnet18.a1_in1k/resolve/main/model.safetensors";

const STEPS: usize = 100;
const BATCH: usize = 32;
const RATE: f64 = 2e-3;
const TESTED: usize = 1000;
/// The network halves an image five times.
const ZOOM: usize = 2;

/// Enlarged, in three channels, and standardised as the images that the network was trained on.
fn batch(examples: &Examples, chosen: &[usize]) -> (Tensor, Vec<usize>) {
    let means = Tensor::new(&[3, 1, 1], &[0.485, 0.456, 0.406]);
    let deviations = Tensor::new(&[3, 1, 1], &[0.229, 0.224, 0.225]);
    let nearest: Vec<usize> = (0..ZOOM * SIDE).map(|position| position / ZOOM).collect();
    let grey = examples
        .images
        .index_select(0, chosen)
        .reshape(&[chosen.len(), 1, SIDE, SIDE]);
    let enlarged = grey.index_select(2, &nearest).index_select(3, &nearest);
    let labels = chosen.iter().map(|&index| examples.labels[index]).collect();
    ((enlarged - means) / deviations, labels)
}

fn train(model: &mut ResNet, examples: &Examples, rng: &mut SmallRng) {
    let mut optimizer = Optimizer::new(model, AdamW::new(RATE));
    let mut order: Vec<usize> = (0..examples.labels.len()).collect();
    order.shuffle(rng);
    for (step, chosen) in order.chunks(BATCH).cycle().take(STEPS).enumerate() {
        let (images, labels) = batch(examples, chosen);
        let (value, gradient) = loss::value_and_grad(model, &images, &labels);
        optimizer.set_rate(RATE * (1.0 - step as f64 / STEPS as f64));
        optimizer.step(model, &gradient);
        show_progress(step + 1, STEPS, value);
    }
}

fn accuracy(model: &mut ResNet, examples: &Examples) -> f64 {
    let tested: Vec<usize> = (0..TESTED.min(examples.labels.len())).collect();
    let mut correct = 0;
    for chosen in tested.chunks(BATCH) {
        let (images, labels) = batch(examples, chosen);
        let guesses = model.forward(&images, false).argmax(1);
        correct += guesses
            .iter()
            .zip(&labels)
            .filter(|(guess, label)| guess == label)
            .count();
    }
    correct as f64 / tested.len() as f64
}

fn run() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let weights = arguments.next().ok_or(HOW_TO_GET_WEIGHTS)?;
    let result = arguments.next().unwrap_or("fine_tuned.safetensors".into());
    let folder = arguments.next().unwrap_or(DEBIAN_FOLDER.into());

    let rng = &mut SmallRng::seed_from_u64(0);
    let mut model = ResNet::new(CLASSES, rng);
    let report = parameters::load_lenient(&mut model, &weights)
        .map_err(|error| format!("{error}\n{HOW_TO_GET_WEIGHTS}"))?;
    let is_only_the_head = report.missing().is_empty()
        && report.surplus().is_empty()
        && report
            .other_shape()
            .iter()
            .all(|name| name.starts_with("fc."));
    if !is_only_the_head {
        return Err(format!("{weights} is no ResNet-18: {report}\n{HOW_TO_GET_WEIGHTS}").into());
    }
    println!("loaded {weights}; {report}");

    let (training, test) = fashion::read(&folder)?;
    train(&mut model, &training, rng);
    parameters::save(&model, &result)?;
    println!("saved {result}");
    println!("test accuracy: {:.3}", accuracy(&mut model, &test));
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}
