//! What a file holds, and that PyTorch reads it alike.

use crate::files::{self, empty_folder, stored};
use crate::fixture;
use crate::support::{assert_same, assert_within};
use crate::training::{Model, loss, pytorch, reference};
use differentiate::optim::{Optimizer, Sgd};
use differentiate::parameters::{self, load, save};
use differentiate::prelude::*;
use serde_json::json;

#[test]
fn a_model_from_pytorch_gives_the_same_output() {
    let (mut single, mut double) = (Model::<f32>::zeros(), Model::<f64>::zeros());
    load(&mut single, fixture("initial_f32")).unwrap();
    load(&mut double, fixture("initial_f64")).unwrap();
    assert_within(&[loss(&single).into()], &pytorch::<f32>("loss"), 1e-6);
    assert_same(&[loss(&double)], &pytorch::<f64>("loss"));
}

#[test]
fn pytorch_gets_the_same_output_from_a_saved_model() {
    let (mut model, path) = (
        Model::<f32>::zeros(),
        empty_folder("export").join("from_rust.safetensors"),
    );
    parameters::fill(&mut model, &[0.1, -0.2, 0.3, 0.4, -0.5, 0.6, 0.7, -0.8]);
    save(&model, &path).unwrap();
    assert_eq!(files::read(path).0, files::read(fixture("from_rust")).0);
    assert_within(&[loss(&model).into()], &reference("loss_from_rust"), 1e-6);
}

#[test]
fn a_tensor_keeps_its_shape() {
    let path = empty_folder("shape").join("model");
    // A view is saved and loaded by its indices, whatever the order in memory.
    let mut model = [Tensor::<f32>::zeros(&[3, 2]).transpose(0, 1)];
    load(&mut model, fixture("matrix")).unwrap();
    assert_eq!(model[0].to_vec(), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    let model = [Tensor::new(&[3, 2], &[0.0_f32, 3.0, 1.0, 4.0, 2.0, 5.0]).transpose(0, 1)];
    save(&model, &path).unwrap();
    assert_eq!(files::read(&path).0, files::read(fixture("matrix")).0);

    let transposed = load(&mut [Tensor::<f32>::zeros(&[3, 2])], &path).unwrap_err();
    assert!(
        transposed
            .to_string()
            .contains("[2, 3] in the file, but [3, 2]")
    );
}

#[test]
fn odd_values_survive() {
    let path = empty_folder("odd").join("model");
    save(
        &(-0.0_f32, Vec::<f64>::new(), [f64::INFINITY, 5e-324]),
        &path,
    )
    .unwrap();
    let mut value = (1.0_f32, Vec::<f64>::new(), [0.0_f64; 2]);
    load(&mut value, &path).unwrap();
    assert_eq!(format!("{value:?}"), "(-0.0, [], [inf, 5e-324])");

    let mut bare = vec![0.0];
    save(&vec![2.5], &path).unwrap();
    load(&mut bare, &path).unwrap();
    assert_eq!(bare, [2.5]);
}

#[test]
fn narrower_floats_are_widened() {
    let path = empty_folder("halves").join("model");
    let halves = [
        0x3c00, 0xc000, 0x3555, 0x7bff, 0x0400, 0x03ff, 0x0001, 0x8000, 0xfc00, 0x7e00,
    ];
    let tensors = [
        ("0", stored("F16", &[10], halves.map(u16::to_le_bytes))),
        (
            "1",
            stored("BF16", &[3], [0x3f80, 0xc049, 0x7f80].map(u16::to_le_bytes)),
        ),
        ("2", stored("F32", &[], [0.1_f32.to_le_bytes()])),
    ];
    files::write(&path, tensors, Some(json!({ "format": "pt" })));
    let mut model = ([0.0_f32; 10], [0.0_f64; 3], 0.0_f64);
    load(&mut model, &path).unwrap();
    let tiny = 1.0 / 16_777_216.0;
    let expected = [
        1.0,
        -2.0,
        1365.0 / 4096.0,
        65504.0,
        1024.0 * tiny,
        1023.0 * tiny,
        tiny,
        -0.0,
        -f32::INFINITY,
        f32::NAN,
    ];
    assert_eq!(
        model.0.map(f32::to_bits)[..9],
        expected.map(f32::to_bits)[..9]
    );
    assert!(model.0[9].is_nan());
    assert_eq!(
        (model.1, model.2),
        ([1.0, -3.140625, f64::INFINITY], 0.1_f32.into())
    );
}

#[test]
fn renaming_reaches_files_gradients_and_optimisers() {
    #[derive(Differentiable)]
    enum Stage {
        #[differentiable(rename = "")]
        Scale {
            #[differentiable(rename = "self.gamma")]
            factor: f64,
        },
    }
    #[derive(Differentiable)]
    struct Clash {
        a: f64,
        #[differentiable(rename = "a")]
        b: f64,
    }

    let (path, model) = (
        empty_folder("rename").join("model"),
        [Stage::Scale { factor: 2.0 }],
    );
    save(&model, &path).unwrap();
    assert_eq!(
        Vec::from_iter(files::read(&path).0.into_keys()),
        ["0.self.gamma"]
    );
    parameters::visit(&zero_gradient(&model), |name, _, _| {
        assert_eq!(name, "0.self.gamma")
    });
    Optimizer::new(&model, Sgd::new(0.1)).freeze("0.self");
    let clash = save(&Clash { a: 1.0, b: 2.0 }, &path)
        .unwrap_err()
        .to_string();
    assert!(
        clash.contains("two things would have the name `a`"),
        "{clash}"
    );
}
