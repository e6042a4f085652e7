//! Optimisers against PyTorch, and parameters by name.

mod support;
#[path = "support/training.rs"]
mod training;

use std::collections::VecDeque;
use std::rc::Rc;

use differentiate::optim::{Adam, AdamW, Optimizer, Sgd, clip_norm};
use differentiate::parameters;
use differentiate::prelude::*;
use support::panics::panic_of;
use support::{assert_same, assert_within};
use training::{Model, loss, pytorch};

/// Trains for twenty steps in each precision. `before` may meddle with each step.
macro_rules! assert_matches_pytorch {
    ($name:literal, $method:expr $(, clip $max:literal)? $(, before $before:expr)?) => {
        assert_matches_pytorch!(@in f32, 2e-5, $name, $method, [$($max)?], [$($before)?]);
        assert_matches_pytorch!(@in f64, 1e-12, $name, $method, [$($max)?], [$($before)?]);
    };
    (@in $float:ty, $tolerance:literal, $name:literal, $method:expr, [$($max:literal)?], [$($before:expr)?]) => {
        let mut model = Model::<$float>::initial();
        let mut optimizer = Optimizer::new(&model, $method)$(.clip_norm($max))?;
        for _step in 0..20 {
            $($before(&mut optimizer, _step);)?
            let gradient = loss::grad(&model);
            optimizer.step(&mut model, &gradient);
        }
        assert_within(&parameters::flatten(&model), &pytorch::<$float>($name), $tolerance);
    };
}

#[test]
fn sgd() {
    assert_matches_pytorch!("sgd", Sgd::new(0.02));
    assert_matches_pytorch!(
        "sgd_momentum",
        Sgd::new(0.02).momentum(0.9).weight_decay(0.1)
    );
    assert_matches_pytorch!("sgd_clipped", Sgd::new(0.1), clip 1.0);
}

#[test]
fn adam() {
    assert_matches_pytorch!("adam", Adam::new(0.05));
    assert_matches_pytorch!(
        "adam_tuned",
        Adam::new(0.05)
            .betas(0.8, 0.9)
            .epsilon(1e-3)
            .weight_decay(0.1)
    );
    assert_matches_pytorch!("adamw", AdamW::new(0.05));
}

#[test]
fn freezing_with_clipping_and_a_schedule() {
    fn interrupt(optimizer: &mut Optimizer<AdamW>, step: i32) {
        optimizer.set_rate(0.05 / f64::from(1 + step));
        match step {
            5 => optimizer.freeze("layers.0"),
            12 => optimizer.unfreeze("layers"),
            _ => {}
        }
    }

    assert_matches_pytorch!("adamw_interrupted", AdamW::new(0.05).weight_decay(0.2), clip 0.5, before interrupt);
}

#[test]
fn clipping_a_gradient_by_hand() {
    let mut model = Model::<f64>::initial();
    for _ in 0..20 {
        let mut gradient = loss::grad(&model);
        clip_norm(&mut gradient, 1.0);
        model.add_scaled(&gradient, -0.1);
    }
    assert_same(&parameters::flatten(&model), &pytorch::<f64>("sgd_clipped"));

    let mut gradient = (3.0_f32, vec![4.0]);
    assert_eq!(clip_norm(&mut gradient, 6.0), 5.0);
    assert_eq!(gradient, (3.0, vec![4.0]));
    let mut gradient = [f64::INFINITY, 1.0];
    assert_eq!(clip_norm(&mut gradient, 1.0), f64::INFINITY);
    assert_eq!(gradient, [f64::INFINITY, 1.0]);
}

#[test]
fn a_name_covers_whole_segments_only() {
    let mut rows = vec![vec![0.0]; 11];
    let mut optimizer = Optimizer::new(&rows, Sgd::new(1.0));
    optimizer.freeze("");
    optimizer.unfreeze("1");
    optimizer.step(&mut rows, &vec![vec![1.0]; 11]);
    assert_eq!((rows[0][0], rows[1][0], rows[10][0]), (0.0, -1.0, 0.0));

    let panic = panic_of(|| optimizer.freeze("11"));
    assert!(panic.message.contains("no parameter `11`") && panic.file == file!());
}

#[test]
fn mixed_precisions_empty_parts_and_deques() {
    let mut value = (
        1.0_f32,
        Vec::<f32>::new(),
        VecDeque::from([2.0, 3.0]),
        7_usize,
        [4.0_f32],
    );
    let mut gradient = zero_gradient(&value);
    parameters::fill(&mut gradient, &[1.0, 2.0, 4.0, 8.0]);
    let mut optimizer = Optimizer::new(&value, Sgd::new(0.5).momentum(0.5));
    optimizer.step(&mut value, &gradient);
    optimizer.step(&mut value, &gradient);
    assert_eq!(parameters::flatten(&value), [-0.25, -0.5, -2.0, -6.0]);
}

#[test]
fn misuse_panics_at_the_call_and_changes_nothing() {
    let mut value = (vec![1.0, 2.0], Rc::new(3.0));
    let mut optimizer = Optimizer::new(&value, Adam::new(0.1));
    let (mut other, shared) = (vec![1.0; 3], Rc::clone(&value.1));
    let panics = [
        (
            panic_of(|| optimizer.step(&mut value, &(vec![1.0], Box::new(1.0)))),
            "the gradient of `model` has shape",
        ),
        (
            panic_of(|| optimizer.step(&mut other, &vec![1.0; 3])),
            "a model of another shape",
        ),
        (
            panic_of(|| optimizer.step(&mut value, &(vec![1.0; 2], Box::new(1.0)))),
            "shared or borrowed",
        ),
        (
            panic_of(|| parameters::fill(&mut value, &[0.0; 3])),
            "shared or borrowed",
        ),
        (
            panic_of(|| parameters::fill(&mut other, &[0.0; 2])),
            "got 2 floats for a value that has 3",
        ),
        (panic_of(|| Sgd::new(-1.0)), "learning rate"),
        (panic_of(|| Adam::new(1.0).betas(0.9, 1.0)), "beta"),
        (panic_of(|| optimizer.set_rate(f64::NAN)), "learning rate"),
    ];
    for (panic, part) in panics {
        assert!(
            panic.message.contains(part) && panic.file == file!(),
            "{}",
            panic.message
        );
    }
    assert_eq!((value, other), ((vec![1.0, 2.0], shared), vec![1.0; 3]));
}

#[test]
fn a_value_and_its_gradient_have_the_same_names() {
    #[derive(Differentiable)]
    enum Block {
        Dense { inner: Box<Model<f32>> },
        Scale(f64, usize),
    }

    let blocks = [
        Block::Scale(2.0, 1),
        Block::Dense {
            inner: Box::new(Model::zeros()),
        },
    ];
    let (mut names, mut gradient_names) = (Vec::new(), Vec::new());
    parameters::visit(&blocks, |name, shape, values| {
        names.push(format!("{name} {shape:?} {values:?}"))
    });
    parameters::visit(&zero_gradient(&blocks), |name, _, _| {
        gradient_names.push(name.to_owned())
    });
    assert_eq!(
        names[..3],
        [
            "0.Scale.0 [] [2.0]",
            "1.Dense.inner.layers.0.weight [3] [0.0, 0.0, 0.0]",
            "1.Dense.inner.layers.0.bias [] [0.0]"
        ]
    );
    assert!(
        names
            .iter()
            .map(|line| line.split(' ').next().unwrap())
            .eq(&gradient_names)
    );
    assert_eq!(parameters::count(&blocks), 9);
}
