//! One forward and backward step of three dense networks, in `f32` on one thread.

use benchmarks::timing::best_seconds;
use differentiate::nn::rand::{SeedableRng, rngs::SmallRng};
use differentiate::nn::{Activation, Mlp, cross_entropy, mse, uniform};
use differentiate::prelude::*;
use std::hint::black_box;

#[differentiate(wrt(model))]
fn regression(model: &Mlp, x: &Tensor, targets: &Tensor) -> f32 {
    mse(&model.forward(x), targets)
}

#[differentiate(wrt(model))]
fn classification(model: &Mlp, x: &Tensor, classes: &[usize]) -> f32 {
    cross_entropy(&model.forward(x), classes)
}

fn report<R>(sizes: &[usize], batch: usize, step: impl Fn() -> R) {
    let [seconds] = best_seconds([&|| drop(black_box(step()))]);
    println!("{sizes:?}, batch {batch}: {:.1} µs", seconds * 1e6);
}

fn main() {
    let rng = &mut SmallRng::seed_from_u64(0);
    let sizes = [3, 4, 4, 1];
    let model = Mlp::new(&sizes, Activation::Tanh, rng);
    let (x, targets) = (uniform(&[4, 3], 1.0, rng), uniform(&[4, 1], 1.0, rng));
    report(&sizes, 4, || {
        regression::value_and_grad(&model, &x, &targets)
    });

    for (sizes, batch) in [(&[784, 128, 10][..], 64), (&[784, 1024, 1024, 10], 256)] {
        let model = Mlp::new(sizes, Activation::Relu, rng);
        let x = uniform(&[batch, sizes[0]], 1.0, rng);
        let classes: Vec<usize> = (0..batch).map(|example| example % 10).collect();
        report(sizes, batch, || {
            classification::value_and_grad(&model, &x, &classes)
        });
    }
}
