//! Batch normalisation after a convolution, in both modes, against `Normalised` of `fixtures/tensors/make.py`.

use crate::{assert_close, wave};
use differentiate::nn::rand::{SeedableRng, rngs::SmallRng};
use differentiate::nn::{BatchNorm, ConvOptions, Convolution};
use differentiate::{parameters, prelude::*};

#[derive(Clone, Differentiable)]
struct Normalised {
    grouped: Convolution<f64>,
    planes: BatchNorm<f64>,
    biased: Convolution<f64>,
    features: BatchNorm<f64>,
}

#[differentiate(second_order, wrt(model))]
fn predict(model: &mut Normalised, is_training: bool) -> Tensor<f64> {
    let x = model.grouped.forward(&wave(&[3, 2, 4, 4], 1.0));
    let x = if is_training {
        model.planes.forward_training(&x)
    } else {
        model.planes.forward(&x)
    };
    let x = model.biased.forward(&x).gelu().mean_over(&[2, 3]);
    if is_training {
        model.features.forward_training(&x)
    } else {
        model.features.forward(&x)
    }
}

#[differentiate(second_order, wrt(model))]
fn sum_of_sines(model: &mut Normalised, is_training: bool) -> f64 {
    predict(model, is_training).sin().sum()
}

fn from_pytorch() -> Normalised {
    let (rng, options) = (&mut SmallRng::seed_from_u64(0), ConvOptions::new());
    let mut model = Normalised {
        grouped: Convolution::new(2, 4, 2, options.padding(1).dilation(2).groups(2), rng)
            .without_bias(),
        planes: BatchNorm::new(4),
        biased: Convolution::new(4, 2, 1, options.stride(2), rng),
        features: BatchNorm::new(2),
    };
    parameters::load(&mut model, "tests/fixtures/tensors/normalised.safetensors").unwrap();
    model
}

#[test]
fn both_modes_match_pytorch() {
    let pytorch: serde_json::Value =
        serde_json::from_str(include_str!("../fixtures/tensors/normalised.json")).unwrap();
    let model = from_pytorch();
    let mut tangent = zero_gradient(&model);
    parameters::fill(&mut tangent, &parameters::flatten(&model));
    for (mode, is_training) in [("evaluation", false), ("training", true)] {
        let check = |what: &str, found: &[f64]| assert_close(what, found, &pytorch[mode][what]);
        let [plain, reverse, forward, second] = &mut std::array::from_fn(|_| model.clone());
        check("value", &predict(plain, is_training).to_vec());
        check(
            "gradient",
            &parameters::flatten(&sum_of_sines::grad(reverse, is_training)),
        );
        check(
            "jvp",
            &[sum_of_sines::jvp(forward, is_training, &tangent).1],
        );
        check(
            "hvp",
            &parameters::flatten(&sum_of_sines::hvp(second, is_training, &tangent)),
        );

        for used in [plain, reverse, forward, second] {
            let state = |norm: &BatchNorm<f64>| {
                [
                    norm.running_mean.to_vec(),
                    norm.running_var.to_vec(),
                    vec![norm.num_batches_tracked as f64],
                ]
                .concat()
            };
            check(
                "buffers",
                &[state(&used.planes), state(&used.features)].concat(),
            );
        }
    }
}

#[test]
#[should_panic(expected = "needs two values in each channel")]
fn training_on_one_value_is_refused() {
    BatchNorm::new(3).forward_training(&wave(&[1, 3], 0.0));
}
