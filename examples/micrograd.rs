//! The 3-4-4-1 network from micrograd's lecture fits four points, unless its steps are too long.

use differentiate::nn::rand::{SeedableRng, rngs::SmallRng};
use differentiate::nn::{Activation, Mlp, mse};
use differentiate::{parameters, prelude::*};

#[differentiate(wrt(model))]
fn loss(model: &Mlp, inputs: &Tensor, targets: &Tensor) -> f32 {
    mse(&model.forward(inputs), targets)
}

/// Returns the last loss.
fn train(rate: f32) -> f32 {
    let points = [
        [2.0, 3.0, -1.0],
        [3.0, -1.0, 0.5],
        [0.5, 1.0, 1.0],
        [1.0, 1.0, -1.0],
    ];
    let inputs = Tensor::new(&[4, 3], points.as_flattened());
    let targets = Tensor::new(&[4, 1], &[1.0, -1.0, -1.0, 1.0]);
    let mut model = Mlp::new(
        &[3, 4, 4, 1],
        Activation::Tanh,
        &mut SmallRng::seed_from_u64(0),
    );

    println!(
        "{} parameters, learning rate {rate}",
        parameters::count(&model)
    );
    for step in 0..100 {
        let (value, gradient) = loss::value_and_grad(&model, &inputs, &targets);
        model.add_scaled(&gradient, -rate);
        if step < 5 || step % 20 == 0 {
            println!("  step {step:2}: loss {value:.3e}");
        }
    }
    loss(&model, &inputs, &targets)
}

fn main() {
    let fitted = train(0.1);
    println!("converged to a loss of {fitted:.3e}\n");
    assert!(fitted < 1e-3);

    let diverged = train(1.5);
    println!("diverged to a loss of {diverged:.3e}");
    assert!(diverged.is_nan() || diverged > 1e3);
}
