//! State that is saved but not trained.

use crate::files::{self, empty_folder, stored};
use differentiate::nn::Activation;
use differentiate::optim::{Optimizer, Sgd};
use differentiate::parameters::{self, load, save};
use differentiate::prelude::*;
use serde_json::json;
use std::collections::VecDeque;

#[derive(Clone, Debug, Default, PartialEq, Differentiable)]
struct Counts {
    seen: u64,
    recent: VecDeque<i8>,
    label: String,
}

#[derive(Clone, Debug, PartialEq, Differentiable)]
struct Tracker {
    #[differentiable(buffer)]
    is_warm: bool,
    weight: f32,
    #[differentiable(buffer)]
    mean: Tensor,
    #[differentiable(buffer, rename = "self")]
    decay: f64,
    #[differentiable(buffer)]
    counts: Counts,
    calls: u8,
    #[differentiable(skip)]
    scratch: f32,
}

fn blank_tracker() -> Tracker {
    Tracker {
        is_warm: false,
        weight: 0.0,
        mean: Tensor::zeros(&[2]),
        decay: 0.0,
        counts: Counts {
            recent: [0; 2].into(),
            ..Counts::default()
        },
        calls: 0,
        scratch: 0.0,
    }
}

fn tracker() -> Tracker {
    Tracker {
        is_warm: true,
        weight: 1.5,
        mean: Tensor::new(&[2], &[2.0, 3.0]),
        decay: 0.1,
        counts: Counts {
            seen: u64::MAX,
            recent: [-128, 7].into(),
            label: String::new(),
        },
        ..blank_tracker()
    }
}

#[test]
fn buffers_are_saved_but_not_trained() {
    let path = empty_folder("buffers").join("model");
    let mut model = Tracker {
        calls: 9,
        scratch: 9.0,
        ..tracker()
    };
    assert_eq!(parameters::flatten(&model), [1.5]);
    let gradient = zero_gradient(&model);
    Optimizer::new(&model, Sgd::new(1.0).weight_decay(0.5)).step(&mut model, &gradient);
    save(&model, &path).unwrap();

    let (tensors, metadata) = files::read(&path);
    assert_eq!(
        metadata,
        Some(json!({ "differentiate.format_version": "2" }))
    );
    assert_eq!(
        Vec::from_iter(
            tensors
                .iter()
                .map(|(name, tensor)| format!("{name} {}", tensor.dtype))
        )
        .join(", "),
        "counts.recent.0 I8, counts.recent.1 I8, counts.seen U64, is_warm BOOL, mean F32, self F64, weight F32"
    );
    let mut loaded = blank_tracker();
    load(&mut loaded, &path).unwrap();
    assert_eq!(
        loaded,
        Tracker {
            weight: 0.75,
            ..tracker()
        }
    );
}

#[test]
fn a_buffer_that_no_file_can_hold_is_an_error() {
    #[derive(Differentiable)]
    struct Labelled(#[differentiable(buffer)] (u8, String));
    #[derive(Differentiable)]
    struct Switched(#[differentiable(buffer)] Activation);

    let path = empty_folder("opaque").join("model");
    let text = save(&Labelled((1, "a".into())), &path)
        .unwrap_err()
        .to_string();
    assert!(
        text.contains("the buffer `0.1` is of type `String`"),
        "{text}"
    );
    let choice = save(&Switched(Activation::Relu), &path)
        .unwrap_err()
        .to_string();
    assert!(
        choice.contains("the buffer `0` is of type `Activation`"),
        "{choice}"
    );
    assert!(!path.exists());
}

#[test]
fn an_integer_of_the_file_goes_into_the_field_of_its_name() {
    let path = empty_folder("counter").join("model");
    save(&tracker(), &path).unwrap();
    let with_calls = |calls: i64| {
        let mut tensors = files::read(&path).0;
        tensors.insert("calls".into(), stored("I64", &[], [calls.to_le_bytes()]));
        files::write(&path, tensors, None);
        let mut model = blank_tracker();
        (
            load(&mut model, &path).map_err(|error| error.to_string()),
            model,
        )
    };
    assert_eq!(
        with_calls(255),
        (
            Ok(()),
            Tracker {
                calls: 255,
                ..tracker()
            }
        )
    );
    for calls in [-1, 256] {
        let (outcome, model) = with_calls(calls);
        assert!(
            outcome
                .unwrap_err()
                .contains(&format!("`calls` has the value {calls}"))
        );
        assert_eq!(model, blank_tracker());
    }
}

#[test]
fn only_a_buffer_takes_integers_for_floats() {
    #[derive(Differentiable)]
    struct Positions(#[differentiable(buffer)] Vec<f32>);

    let (path, mut positions) = (empty_folder("integers").join("model"), Positions(vec![0.0]));
    files::write(
        &path,
        [("0", stored("I32", &[1], [(-7_i32).to_le_bytes()]))],
        None,
    );
    load(&mut positions, &path).unwrap();
    assert!(
        load(&mut (vec![0.0_f32],), &path)
            .unwrap_err()
            .to_string()
            .contains("I32")
    );
    files::write(
        &path,
        [("0", stored("I32", &[1], [i32::MAX.to_le_bytes()]))],
        None,
    );
    load(&mut positions, &path).unwrap_err();
    assert_eq!(positions.0, [-7.0]);
}
