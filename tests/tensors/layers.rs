//! A network of every layer, to and from PyTorch.

use crate::{assert_close, assert_within, files, wave};
use differentiate::nn::rand::{SeedableRng, rngs::SmallRng};
use differentiate::nn::{self, Activation, CausalSelfAttention, Conv2d, Embedding, LayerNorm, Mlp};
use differentiate::optim::{Adam, AdamW, Method, Optimizer, Sgd};
use differentiate::{Real, parameters, prelude::*};
use serde_json::Value;

#[derive(Differentiable)]
struct Network<F: Real> {
    convolution: Conv2d<F>,
    embedding: Embedding<F>,
    norm: LayerNorm<F>,
    attention: CausalSelfAttention<F>,
    head: Mlp<F>,
    gates: [Mlp<F>; 2],
}

fn network<F: Real>(seed: u64) -> Network<F> {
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
        gates: [Activation::Relu, Activation::Sigmoid]
            .map(|activation| Mlp::new(&[4, 3, 2], activation, rng)),
    }
}

fn images<F: Real>() -> Tensor<F> {
    let images = wave(&[2, 2, 4, 4], 1.0);
    Tensor::from_fn(images.shape(), |index| F::from(images[index]).unwrap())
}

#[differentiate(second_order)]
fn predict<F: Real>(model: &Network<F>) -> Tensor<F> {
    let images = model.convolution.forward(&images::<F>());
    let tokens = model.embedding.forward(&[4, 0, 4, 1, 1, 3]);
    let x = images.reshape(&[2, 3, 4]) + tokens.reshape(&[2, 3, 4]);
    let x = model.attention.forward(&model.norm.forward(&x));
    model.head.forward(&x) + model.gates[0].forward(&x) + model.gates[1].forward(&x)
}

#[differentiate(second_order)]
fn sum_of_sines<F: Real>(model: &Network<F>) -> F {
    predict(model).sin().sum()
}

fn pytorch(what: &str) -> Value {
    let all: Value =
        serde_json::from_str(include_str!("../fixtures/tensors/network.json")).unwrap();
    all[what].clone()
}

fn network_from_pytorch() -> Network<f64> {
    let mut model = network(0);
    parameters::load(&mut model, "tests/fixtures/tensors/network.safetensors").unwrap();
    model
}

#[test]
fn a_network_from_pytorch_has_the_same_outputs_and_derivatives() {
    let check = |what: &str, found: &[f64]| assert_close(what, found, &pytorch(what));
    let model = network_from_pytorch();
    let mut tangent = zero_gradient(&model);
    parameters::fill(&mut tangent, &parameters::flatten(&model));

    check("value", &predict(&model).to_vec());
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
fn pytorch_gets_the_same_outputs_from_a_saved_network() {
    let mut model = network::<f32>(0);
    let floats = (0..parameters::count(&model)).map(|i| (i * i % 101) as f64 / 64.0 - 0.75);
    parameters::fill(&mut model, &Vec::from_iter(floats));
    let path = concat!(env!("CARGO_TARGET_TMPDIR"), "/from_rust.safetensors");
    parameters::save(&model, path).unwrap();
    let loaded_by_pytorch = files::read("tests/fixtures/tensors/from_rust.safetensors");
    assert!(
        files::read(path).0 == loaded_by_pytorch.0,
        "{path} differs from the fixture"
    );

    let check = |what: &str, found: &[f64]| assert_within(2e-5, what, found, &pytorch(what));
    check("value_from_rust", &parameters::flatten(&predict(&model)));
    check(
        "gradient_from_rust",
        &parameters::flatten(&sum_of_sines::grad(&model)),
    );
}

#[test]
fn optimisers_train_it_as_pytorch_does() {
    fn check(name: &str, method: impl Method) {
        let mut model = network_from_pytorch();
        let mut optimizer = Optimizer::new(&model, method).clip_norm(1.0);
        for _ in 0..5 {
            let gradient = sum_of_sines::grad(&model);
            optimizer.step(&mut model, &gradient);
        }
        assert_close(name, &predict(&model).to_vec(), &pytorch(name));
    }

    check("sgd", Sgd::new(0.01).momentum(0.9));
    // The keys' bias has a gradient of mere rounding errors, which a small epsilon would magnify.
    check("adam", Adam::new(0.01).epsilon(1e-4));
    check("adamw", AdamW::new(0.01).epsilon(1e-4));
}

#[test]
fn layers_accept_an_empty_batch() {
    #[differentiate(second_order)]
    fn total(model: &Network<f64>) -> f64 {
        let images = model.convolution.forward(&Tensor::zeros(&[0, 2, 4, 4]));
        let x = images.reshape(&[0, 3, 4]) + model.embedding.forward(&[]).unsqueeze(1);
        model
            .head
            .forward(&model.attention.forward(&model.norm.forward(&x)))
            .sum()
    }

    let model = network_from_pytorch();
    let (tangent, zeros) = (
        sum_of_sines::grad(&model),
        vec![0.0; parameters::count(&model)],
    );
    assert_eq!(parameters::flatten(&total::grad(&model)), zeros);
    assert_eq!(total::jvp(&model, &tangent), (0.0, 0.0));
    assert_eq!(parameters::flatten(&total::hvp(&model, &tangent)), zeros);
}

#[test]
fn initialisation_follows_the_seed() {
    let drawn = |seed| parameters::flatten(&network::<f64>(seed));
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

#[differentiate(second_order, wrt(x))]
fn thinned(x: &Tensor<f64>, probability: f64, rng: &mut SmallRng) -> f64 {
    (nn::dropout(x, probability, rng) * x).sum() / 2.0
}

#[test]
fn dropout_differentiates_the_mask_that_it_drew() {
    let (x, rng) = (Tensor::ones(&[4000]), SmallRng::seed_from_u64(0));
    let factors = nn::dropout(&x, 0.75, &mut rng.clone());
    assert_eq!(thinned::grad(&x, 0.75, &mut rng.clone()), factors);
    assert_eq!(
        thinned::jvp(&x, 0.75, &mut rng.clone(), &x).1,
        factors.sum()
    );
    assert_eq!(thinned::hvp(&x, 0.75, &mut rng.clone(), &x), factors);
    assert!(
        factors
            .to_vec()
            .iter()
            .all(|factor| [0.0, 4.0].contains(factor))
    );
    assert!((factors.mean() - 1.0).abs() < 0.1);
    assert_eq!(thinned::grad(&x, 0.0, &mut rng.clone()), x);
    assert_eq!(thinned(&x, 1.0, &mut rng.clone()), 0.0);
}
