//! A small transformer learns a text character by character, and writes more of it.
//!
//! `cargo run --release --example transformer [text file [steps]]`; without a file, it reads the Apache licence.

use differentiate::nn::rand::{RngExt, SeedableRng, rngs::SmallRng};
use differentiate::nn::{
    Activation, CausalSelfAttention, Embedding, LayerNorm, Linear, Mlp, cross_entropy,
};
use differentiate::optim::{AdamW, Optimizer};
use differentiate::{parameters, prelude::*};
use std::{collections::BTreeSet, env, fs, process::ExitCode};

const CONTEXT: usize = 32;
const WIDTH: usize = 48;
const HEADS: usize = 4;
const BLOCKS: usize = 2;
const BATCH: usize = 16;
const DEFAULT_STEPS: usize = 1000;
const TEMPERATURE: f32 = 0.6;

#[derive(Differentiable)]
struct Block {
    attention_norm: LayerNorm,
    attention: CausalSelfAttention,
    mlp_norm: LayerNorm,
    mlp: Mlp,
}

#[derive(Differentiable)]
struct Transformer {
    characters: Embedding,
    positions: Embedding,
    blocks: Vec<Block>,
    norm: LayerNorm,
    head: Linear,
}

impl Transformer {
    fn new(alphabet: usize, rng: &mut SmallRng) -> Self {
        let block = |_| Block {
            attention_norm: LayerNorm::new(WIDTH),
            attention: CausalSelfAttention::new(WIDTH, HEADS, rng),
            mlp_norm: LayerNorm::new(WIDTH),
            mlp: Mlp::new(&[WIDTH, 4 * WIDTH, WIDTH], Activation::Relu, rng),
        };
        Self {
            blocks: (0..BLOCKS).map(block).collect(),
            characters: Embedding::new(alphabet, WIDTH, rng),
            positions: Embedding::new(CONTEXT, WIDTH, rng),
            norm: LayerNorm::new(WIDTH),
            head: Linear::new(WIDTH, alphabet, rng),
        }
    }

    /// For each of `tokens`, which are whole contexts one after another, the logits of the next.
    #[differentiate]
    fn forward(&self, tokens: &[usize]) -> Tensor {
        let shape = [tokens.len() / CONTEXT, CONTEXT, WIDTH];
        let mut x = self.characters.forward(tokens).reshape(&shape) + &self.positions.weight;
        for block in &self.blocks {
            x += block.attention.forward(&block.attention_norm.forward(&x));
            x += block.mlp.forward(&block.mlp_norm.forward(&x));
        }
        self.head
            .forward(&self.norm.forward(&x).reshape(&[tokens.len(), WIDTH]))
    }
}

#[differentiate]
fn loss(model: &Transformer, tokens: &[usize], next: &[usize]) -> f32 {
    cross_entropy(&model.forward(tokens), next)
}

fn train(model: &mut Transformer, text: &[usize], steps: usize, rng: &mut SmallRng) {
    let mut optimizer = Optimizer::new(model, AdamW::new(5e-3)).clip_norm(1.0);
    for step in 1..=steps {
        let (mut tokens, mut next) = (Vec::new(), Vec::new());
        for _ in 0..BATCH {
            let start = rng.random_range(0..text.len() - CONTEXT);
            tokens.extend(&text[start..][..CONTEXT]);
            next.extend(&text[start + 1..][..CONTEXT]);
        }
        let (value, gradient) = loss::value_and_grad(model, &tokens, &next);
        optimizer.step(model, &gradient);
        if step == 1 || step == steps || step % 100 == 0 {
            println!("step {step:4}: loss {value:.3}");
        }
    }
}

fn sample_next(model: &Transformer, written: &[usize], rng: &mut SmallRng) -> usize {
    let logits = model
        .forward(&written[written.len() - CONTEXT..])
        .select(0, CONTEXT - 1);
    let chances = (logits / TEMPERATURE).softmax(0).to_vec();
    let mut rest: f32 = rng.random();
    let chosen = chances.iter().position(|chance| {
        rest -= chance;
        rest < 0.0
    });
    chosen.unwrap_or(chances.len() - 1)
}

fn run() -> Result<(), String> {
    let text = match env::args().nth(1) {
        Some(path) => fs::read_to_string(&path).map_err(|error| format!("{path}: {error}"))?,
        None => include_str!("../LICENSE-APACHE")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" "),
    };
    let steps = env::args().nth(2).map_or(Ok(DEFAULT_STEPS), |steps| {
        (steps.parse()).map_err(|_| format!("`{steps}` is no number of steps"))
    })?;
    let alphabet = Vec::from_iter(text.chars().collect::<BTreeSet<_>>());
    let token = |character| alphabet.partition_point(|&other| other < character);
    let tokens: Vec<usize> = text.chars().map(token).collect();
    if tokens.len() <= CONTEXT {
        return Err(format!("the text must have more than {CONTEXT} characters"));
    }

    let rng = &mut SmallRng::seed_from_u64(0);
    let mut model = Transformer::new(alphabet.len(), rng);
    println!("{} parameters", parameters::count(&model));
    train(&mut model, &tokens, steps, rng);

    let mut written = tokens[..CONTEXT].to_vec();
    for _ in 0..400 {
        written.push(sample_next(&model, &written, rng));
    }
    println!(
        "\n{}",
        String::from_iter(written.iter().map(|&token| alphabet[token]))
    );
    Ok(())
}

fn main() -> ExitCode {
    match run() {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("{message}");
            ExitCode::FAILURE
        }
    }
}
