//! Classifies Fashion-MNIST with a network of one hidden layer.
//!
//! `cargo run --release --example fashion_mnist [folder with the four .gz files]`

use differentiate::nn::rand::{SeedableRng, rngs::SmallRng, seq::SliceRandom};
use differentiate::nn::{Activation, Mlp, cross_entropy};
use differentiate::optim::{Adam, Optimizer};
use differentiate::prelude::*;
use flate2::read::GzDecoder;
use std::io::{self, IsTerminal, Read};
use std::{env, fs::File, path::Path, process::ExitCode};

const DEBIAN_FOLDER: &str = "/usr/share/datasets/fashion-mnist";
const PIXELS: usize = 28 * 28;
const CLASSES: usize = 10;
const EPOCHS: usize = 10;
const BATCH: usize = 128;
const RATE: f64 = 2e-3;

#[differentiate(wrt(model))]
fn loss(model: &Mlp, images: &Tensor, labels: &[usize]) -> f32 {
    cross_entropy(&model.forward(images), labels)
}

struct Examples {
    images: Tensor,
    labels: Vec<usize>,
}

impl Examples {
    fn read(folder: &Path, part: &str) -> io::Result<Self> {
        let pixels = read_idx(folder, &format!("{part}-images-idx3-ubyte.gz"), 3)?;
        let labels = read_idx(folder, &format!("{part}-labels-idx1-ubyte.gz"), 1)?;
        let labels: Vec<usize> = labels.into_iter().map(usize::from).collect();
        if labels.is_empty()
            || pixels.len() != labels.len() * PIXELS
            || labels.iter().any(|&label| label >= CLASSES)
        {
            return Err(io::Error::other("the images and the labels do not match"));
        }
        let pixels: Vec<f32> = pixels
            .iter()
            .map(|&pixel| f32::from(pixel) / 255.0)
            .collect();
        Ok(Self {
            images: Tensor::new(&[labels.len(), PIXELS], &pixels),
            labels,
        })
    }

    fn accuracy(&self, model: &Mlp) -> f64 {
        let guesses = model.forward(&self.images).argmax(1);
        let correct = guesses
            .iter()
            .zip(&self.labels)
            .filter(|(guess, label)| guess == label);
        correct.count() as f64 / guesses.len() as f64
    }
}

/// The bytes of a compressed IDX file with this many axes.
fn read_idx(folder: &Path, name: &str, axes: u8) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(folder.join(name))
        .and_then(|file| GzDecoder::new(file).read_to_end(&mut bytes))
        .map_err(|error| io::Error::other(format!("{name}: {error}")))?;
    let header = 4 + 4 * usize::from(axes);
    if bytes.len() < header || !bytes.starts_with(&[0, 0, 8, axes]) {
        return Err(io::Error::other(format!(
            "{name}: not the expected IDX header"
        )));
    }
    Ok(bytes.split_off(header))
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

fn show_progress(step: usize, steps: usize, loss: f32) {
    if step == steps || step.is_multiple_of(50) && io::stderr().is_terminal() {
        let (bar, end) = (
            "#".repeat(40 * step / steps),
            if step == steps { "\n" } else { "" },
        );
        eprint!("\r[{bar:40}] step {step}/{steps}, loss {loss:.3}{end}");
    }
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
    let read = |part| Examples::read(folder.as_ref(), part);
    let (training, test) = match (read("train"), read("t10k")) {
        (Ok(training), Ok(test)) => (training, test),
        (Err(error), _) | (_, Err(error)) => {
            eprintln!("cannot read Fashion-MNIST from {folder}: {error}");
            eprintln!(
                "Run `apt install dataset-fashion-mnist`, or download the four .gz files from"
            );
            eprintln!("https://github.com/zalandoresearch/fashion-mnist and pass their folder.");
            return ExitCode::FAILURE;
        }
    };
    let rng = &mut SmallRng::seed_from_u64(0);
    let mut model = Mlp::new(&[PIXELS, 256, CLASSES], Activation::Relu, rng);
    plot(&train(&mut model, &training, rng));
    println!("test accuracy: {:.3}", test.accuracy(&model));
    ExitCode::SUCCESS
}
