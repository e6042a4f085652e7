//! Trains a 64-32-10 network, written as plain structs and loops, to read handwritten digits.
//!
//! `cargo run --release --example digits [-- FILE.csv]`
//!
//! `data/README.md` describes the format and credits the bundled data.

use differentiate::prelude::*;
use std::process::ExitCode;
use std::{env, fs};

const PIXELS: usize = 64;
const BRIGHTEST: u8 = 16;
const HIDDEN: usize = 32;
const CLASSES: usize = 10;

const HOLD_OUT_EVERY: usize = 5;
const EPOCHS: usize = 20;
const BATCH: usize = 16;
const LEARNING_RATE: f32 = 0.3;

struct Digit {
    pixels: Vec<f32>,
    label: usize,
}

#[derive(Differentiable)]
struct Layer {
    weights: Vec<Vec<f32>>,
    biases: Vec<f32>,
}

#[derive(Differentiable)]
struct Network {
    hidden: Layer,
    output: Layer,
}

#[differentiate]
impl Layer {
    fn apply(&self, input: &[f32]) -> Vec<f32> {
        let mut output = Vec::with_capacity(self.biases.len());
        for (row, bias) in self.weights.iter().zip(&self.biases) {
            output.push(bias + row.iter().zip(input).map(|(w, x)| w * x).sum::<f32>());
        }
        output
    }
}

#[differentiate]
impl Network {
    fn scores(&self, pixels: &[f32]) -> Vec<f32> {
        let mut hidden = self.hidden.apply(pixels);
        for unit in hidden.iter_mut() {
            *unit = unit.max(0.0);
        }
        self.output.apply(&hidden)
    }
}

/// The mean cross-entropy of the softmax of the scores.
#[differentiate(wrt(network))]
fn loss(network: &Network, batch: &[Digit]) -> f32 {
    let mut total = 0.0;
    for digit in batch {
        let scores = network.scores(&digit.pixels);
        let top = scores.iter().fold(f32::NEG_INFINITY, |top, &s| top.max(s));
        let sum: f32 = scores.iter().map(|s| (s - top).exp()).sum();
        total += top + sum.ln() - scores[digit.label];
    }
    total / batch.len() as f32
}

// A release build fails if `loss` ever loses the fast path.
const _: () = assert!(cfg!(debug_assertions) || loss::FAST_PATH.is_ok());

fn train(digits: &mut [Digit]) -> Network {
    let mut random = Random(1);
    let mut network = Network {
        hidden: random.layer(PIXELS, HIDDEN),
        output: random.layer(HIDDEN, CLASSES),
    };
    for epoch in 1..=EPOCHS {
        random.shuffle(digits);
        let rate = LEARNING_RATE * (1.0 - (epoch - 1) as f32 / EPOCHS as f32);
        let mut total = 0.0;
        for batch in digits.chunks(BATCH) {
            let (value, gradient) = loss::value_and_grad(&network, batch);
            network.add_scaled(&gradient, -rate);
            total += value * batch.len() as f32;
        }
        println!("epoch {epoch:2}: loss {:.4}", total / digits.len() as f32);
    }
    network
}

fn accuracy(network: &Network, digits: &[Digit]) -> f32 {
    let is_recognised = |digit: &&Digit| {
        let scores = network.scores(&digit.pixels);
        (0..CLASSES).all(|class| class == digit.label || scores[class] < scores[digit.label])
    };
    digits.iter().filter(is_recognised).count() as f32 / digits.len() as f32
}

/// A linear congruential generator, so that every run is the same.
struct Random(u64);

impl Random {
    fn next(&mut self) -> u32 {
        self.0 = self
            .0
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (self.0 >> 32) as u32
    }

    /// Uniform weights of variance `2 / inputs`, which suits rectified units.
    fn layer(&mut self, inputs: usize, outputs: usize) -> Layer {
        let bound = (6.0 / inputs as f32).sqrt();
        let mut weight = |_| bound * (2.0 * self.next() as f32 / u32::MAX as f32 - 1.0);
        let row = |_| (0..inputs).map(&mut weight).collect();
        Layer {
            weights: (0..outputs).map(row).collect(),
            biases: vec![0.0; outputs],
        }
    }

    fn shuffle<T>(&mut self, items: &mut [T]) {
        for i in 1..items.len() {
            items.swap(i, self.next() as usize % (i + 1));
        }
    }
}

fn parse_digit(line: &str) -> Result<Digit, String> {
    let fields: Vec<&str> = line.split(',').map(str::trim).collect();
    if fields.len() != PIXELS + 1 {
        let found = fields.len();
        return Err(format!(
            "expected 65 fields (64 pixels and a label), found {found}"
        ));
    }
    let number = |column: usize, largest: u8| match fields[column].parse::<u8>() {
        Ok(number) if number <= largest => Ok(number),
        _ => Err(format!(
            "field {} is `{}`, not a whole number from 0 to {largest}",
            column + 1,
            fields[column]
        )),
    };
    let pixel = |column| Ok(f32::from(number(column, BRIGHTEST)?) / f32::from(BRIGHTEST));
    Ok(Digit {
        pixels: (0..PIXELS).map(pixel).collect::<Result<_, String>>()?,
        label: number(PIXELS, CLASSES as u8 - 1)?.into(),
    })
}

/// The training digits and the held-out ones.
fn parse_and_split(csv: &str) -> Result<(Vec<Digit>, Vec<Digit>), String> {
    let (mut training, mut test) = (Vec::new(), Vec::new());
    let rows = (1..)
        .zip(csv.lines())
        .filter(|(_, line)| !line.trim().is_empty());
    for (row, (number, line)) in (1..).zip(rows) {
        let digit = parse_digit(line).map_err(|problem| format!("line {number}: {problem}"))?;
        match row % HOLD_OUT_EVERY {
            0 => test.push(digit),
            _ => training.push(digit),
        }
    }
    if test.is_empty() {
        let found = training.len();
        return Err(format!(
            "expected at least {HOLD_OUT_EVERY} rows, found {found}"
        ));
    }
    Ok((training, test))
}

fn run() -> Result<(), String> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let (mut training, test) = match arguments.as_slice() {
        [] => parse_and_split(include_str!("data/digits.csv"))?,
        [path] => fs::read_to_string(path)
            .map_err(|error| error.to_string())
            .and_then(|csv| parse_and_split(&csv))
            .map_err(|problem| format!("{}: {problem}", path.display()))?,
        _ => return Err("expected at most one argument, a CSV file of digits".into()),
    };
    println!(
        "training on {} digits, holding out {}",
        training.len(),
        test.len()
    );
    let network = train(&mut training);
    println!("test accuracy: {:.3}", accuracy(&network, &test));
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            eprintln!("error: {problem}");
            ExitCode::FAILURE
        }
    }
}
