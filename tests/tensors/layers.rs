//! A network of every layer, saved by PyTorch.

use crate::{assert_close, wave};
use differentiate::nn::rand::{SeedableRng, rngs::SmallRng};
use differentiate::nn::{self, Activation, CausalSelfAttention, Conv2d, Embedding, LayerNorm, Mlp};
use differentiate::{parameters, prelude::*};
use serde_json::Value;

#[derive(Differentiable)]
struct Network {
    convolution: Conv2d<f64>,
    embedding: Embedding<f64>,
    norm: LayerNorm<f64>,
    attention: CausalSelfAttention<f64>,
    head: Mlp<f64>,
}

fn network(seed: u64) -> Network {
    let rng = &mut SmallRng::seed_from_u64(seed);
    Network {
        convolution: Conv2d {
            stride: 2,
            padding: 1,
            ..Conv2d::new(2, 3, 3, rng)
        },
        embedding: Embedding::new(5, 4, rng),
        norm: LayerNorm::new(4),
        attention: CausalSelfAttention::new(4, 2, rng),
        head: Mlp::new(&[4, 5, 2], Activation::Tanh, rng),
    }
}

#[differentiate(second_order)]
fn predict(model: &Network) -> Tensor<f64> {
    let images = model.convolution.forward(&wave(&[2, 2, 4, 4], 1.0));
    let tokens = model.embedding.forward(&[4, 0, 4, 1, 1, 3]);
    let x = model
        .norm
        .forward(&(images.reshape(&[2, 3, 4]) + tokens.reshape(&[2, 3, 4])));
    model.head.forward(&model.attention.forward(&x))
}

#[differentiate(second_order)]
fn sum_of_sines(model: &Network) -> f64 {
    predict(model).sin().sum()
}

#[test]
fn a_network_from_pytorch_has_the_same_outputs_and_derivatives() {
    let expected: Value =
        serde_json::from_str(include_str!("../fixtures/tensors/network.json")).unwrap();
    let check = |what: &str, found: &[f64]| assert_close(what, found, &expected[what]);
    let mut model = network(0);
    parameters::load(&mut model, "tests/fixtures/tensors/network.safetensors").unwrap();
    let mut tangent = zero_gradient(&model);
    parameters::fill(&mut tangent, &parameters::flatten(&model));

    check("value", &predict(&model).values());
    check(
        "gradient",
        &parameters::flatten(&sum_of_sines::grad(&model)),
    );
    check("jvp", &[sum_of_sines::jvp(&model, &tangent).1]);
    check(
        "hvp",
        &parameters::flatten(&sum_of_sines::hvp(&model, &tangent)),
    );
}

#[test]
fn initialisation_follows_the_seed() {
    let drawn = |seed| parameters::flatten(&network(seed));
    assert_eq!(drawn(1), drawn(1));
    assert_ne!(drawn(1), drawn(2));
}

#[test]
fn random_tensors_have_the_variance_of_their_distribution() {
    let rng = &mut SmallRng::seed_from_u64(0);
    let variance = |x: Tensor<f64>| (&x * &x).mean();
    assert!((variance(nn::normal(&[20_000], 2.0, rng)) - 4.0).abs() < 0.2);
    assert!((variance(nn::uniform(&[20_000], 3.0, rng)) - 3.0).abs() < 0.1);
}

#[differentiate(wrt(x))]
fn thinned(x: &Tensor<f64>, probability: f64, rng: &mut SmallRng) -> f64 {
    nn::dropout(x, probability, rng).sum()
}

#[test]
fn dropout_differentiates_the_mask_that_it_drew() {
    let (x, rng) = (Tensor::ones(&[4000]), SmallRng::seed_from_u64(0));
    let factors = nn::dropout(&x, 0.75, &mut rng.clone());
    assert_eq!(thinned::grad(&x, 0.75, &mut rng.clone()), factors);
    assert!(
        factors
            .values()
            .iter()
            .all(|factor| [0.0, 4.0].contains(factor))
    );
    assert!((factors.mean() - 1.0).abs() < 0.1);
    assert_eq!(thinned::grad(&x, 0.0, &mut rng.clone()), x);
    assert_eq!(thinned(&x, 1.0, &mut rng.clone()), 0.0);
}
