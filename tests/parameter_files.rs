//! Saving and loading models and optimisers.
#![cfg(feature = "tensor")]

#[path = "support/files.rs"]
mod files;
#[path = "support/heap.rs"]
mod heap;
mod support;
#[path = "support/training.rs"]
mod training;

use std::collections::VecDeque;
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use differentiate::nn::Activation;
use differentiate::optim::{AdamW, Method, Optimizer, Sgd};
use differentiate::parameters::{self, load, load_lenient, save};
use differentiate::prelude::*;
use files::{empty_folder, stored};
use heap::peak_of;
use serde_json::json;
use support::{assert_same, assert_within};
use training::{Model, loss, pytorch, reference};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/optim/{name}.safetensors"))
}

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

#[track_caller]
fn assert_refused(mut model: Model<f32>, path: &Path, cause: &str) {
    let before = model.clone();
    let message = load(&mut model, path).unwrap_err().to_string();
    assert!(
        message.contains(cause) && message.contains(path.to_str().unwrap()),
        "{message}"
    );
    assert_eq!(model, before);
}

#[test]
fn a_file_that_does_not_fit_leaves_the_model_as_it_was() {
    let edited = |edit: fn(&mut Model<f32>)| {
        let mut model = Model::zeros();
        edit(&mut model);
        model
    };
    let path = fixture("initial_f32");
    assert_refused(
        edited(|model| model.layers[1].weight.push(0.0)),
        &path,
        "`layers.1.weight` has shape [3] in the file, but [4] here",
    );
    assert_refused(
        edited(|model| model.layers.extend_from_within(..1)),
        &path,
        "it lacks `layers.2.bias`, `layers.2.weight`",
    );
    assert_refused(
        edited(|model| model.layers[1].bias = None),
        &path,
        "no place for its `layers.1.bias`",
    );
    assert_refused(
        Model::zeros(),
        &fixture("initial_f64"),
        "`layers.0.weight` has type F64 in the file, but F32 here",
    );

    let mut shared = Rc::new(Model::<f32>::zeros());
    let _other = Rc::clone(&shared);
    assert!(
        load(&mut shared, &path)
            .unwrap_err()
            .to_string()
            .contains("shared")
    );
}

#[test]
fn a_truncated_or_absent_file_is_an_error() {
    let path = empty_folder("truncated").join("model");
    let error = load(&mut Model::<f32>::zeros(), &path).unwrap_err();
    assert_eq!(error.io_error().unwrap().kind(), ErrorKind::NotFound);

    let bytes = fs::read(fixture("initial_f32")).unwrap();
    for len in 0..bytes.len() {
        fs::write(&path, &bytes[..len]).unwrap();
        assert_refused(Model::zeros(), &path, "truncated");
    }
}

#[test]
fn saving_replaces_the_file_whole_and_leaves_nothing_behind() {
    let folder = empty_folder("atomic");
    let (path, link) = (folder.join("model"), folder.join("link"));
    save(&1.0, &path).unwrap();
    fs::hard_link(&path, &link).unwrap();
    save(&2.0, &path).unwrap();
    let (mut old, mut new) = (0.0, 0.0);
    load(&mut old, &link).unwrap();
    load(&mut new, &path).unwrap();
    assert_eq!((old, new), (1.0, 2.0));

    fs::create_dir(folder.join("taken")).unwrap();
    save(&3.0, folder.join("taken")).unwrap_err();
    save(&3.0, folder.join("absent/model")).unwrap_err();
    assert_eq!(fs::read_dir(folder).unwrap().count(), 3);
}

fn assert_resumes_exactly(name: &str, method: impl Method + Copy) {
    let folder = empty_folder(name);
    let train = |model: &mut Model<f32>, optimizer: &mut Optimizer<_>| {
        for _ in 0..5 {
            optimizer.step(model, &loss::grad(model));
            optimizer.set_rate(0.9 * optimizer.rate());
        }
    };
    let mut model = Model::initial();
    let mut optimizer = Optimizer::new(&model, method);
    train(&mut model, &mut optimizer);
    optimizer.freeze("layers.1");
    train(&mut model, &mut optimizer);
    save(&model, folder.join("model")).unwrap();
    optimizer.save(folder.join("optimizer")).unwrap();

    let mut resumed = Model::zeros();
    let mut resumed_optimizer = Optimizer::new(&resumed, method);
    load(&mut resumed, folder.join("model")).unwrap();
    resumed_optimizer.load(folder.join("optimizer")).unwrap();
    resumed_optimizer.load(folder.join("model")).unwrap_err();
    for (model, optimizer) in [
        (&mut model, &mut optimizer),
        (&mut resumed, &mut resumed_optimizer),
    ] {
        optimizer.unfreeze("layers.1.weight");
        train(model, optimizer);
    }
    assert_eq!(resumed, model);
}

#[test]
fn training_resumes_exactly() {
    assert_resumes_exactly("sgd", Sgd::new(0.02).momentum(0.9));
    assert_resumes_exactly("adamw", AdamW::new(0.05));
}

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

#[test]
fn a_lenient_load_takes_what_fits_and_reports_the_rest() {
    let mut model = Model::<f32>::zeros();
    model.layers.extend_from_within(..1);
    model.layers[0].bias = None;
    model.layers[1].weight.push(0.0);
    let mut expected = model.clone();
    let published = Model::<f32>::initial().layers;
    expected.layers[0].weight.clone_from(&published[0].weight);
    expected.layers[1].bias = published[1].bias;

    let report = load_lenient(&mut model, fixture("initial_f32")).unwrap();
    assert_eq!(report.missing(), ["layers.2.bias", "layers.2.weight"]);
    assert_eq!(report.surplus(), ["layers.0.bias"]);
    assert_eq!(report.other_shape(), ["layers.1.weight"]);
    assert_eq!(model, expected);
    assert!(
        load_lenient(&mut Model::<f32>::zeros(), fixture("initial_f32"))
            .unwrap()
            .is_complete()
    );
}

#[test]
fn a_later_format_is_refused() {
    let path = empty_folder("later").join("model");
    let metadata = json!({ "differentiate.format_version": "3" });
    files::write(&path, files::read(fixture("initial_f32")).0, Some(metadata));
    assert_refused(Model::zeros(), &path, "format version 3");
}

#[test]
fn an_optimiser_refuses_values_out_of_range() {
    let path = empty_folder("ranges").join("optimizer");
    let mut optimizer = Optimizer::new(&(1.0,), AdamW::new(0.5));
    optimizer.save(&path).unwrap();
    let tensors = files::read(&path).0;
    optimizer.set_rate(0.25);
    for (name, value) in [
        ("rate", f64::NAN),
        ("rate", -0.1),
        ("step/0", -1.0),
        ("step/0", 0.5),
        ("step/0", 1e300),
        ("frozen/0", 2.0),
        ("exp_avg_sq/0", -1.0),
    ] {
        let mut tensors = tensors.clone();
        tensors.insert(name.into(), stored("F64", &[], [value.to_le_bytes()]));
        files::write(&path, tensors, None);
        let message = optimizer.load(&path).unwrap_err().to_string();
        assert!(message.contains(&format!("`{name}` must be")), "{message}");
        assert_eq!(optimizer.rate(), 0.25);
    }
}

#[test]
#[cfg(unix)]
fn saving_keeps_permissions_and_follows_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = empty_folder("links");
    let (latest, path) = (folder.join("latest"), folder.join("runs/model"));
    fs::create_dir(folder.join("runs")).unwrap();
    symlink("runs/best", &latest).unwrap();
    symlink("model", folder.join("runs/best")).unwrap();
    save(&1.0, &latest).unwrap();
    for mode in [0o600, 0o664] {
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        save(&f64::from(mode), &latest).unwrap();
        let mut value = 0.0;
        load(&mut value, &path).unwrap();
        assert_eq!(
            (
                value,
                fs::metadata(&path).unwrap().permissions().mode() & 0o777
            ),
            (f64::from(mode), mode)
        );
    }
    assert!(latest.is_symlink());

    symlink("circle", folder.join("circle")).unwrap();
    save(&1.0, folder.join("circle")).unwrap_err();
}

#[test]
fn saving_makes_no_copy_and_loading_one() {
    const BYTES: usize = 1 << 20;
    let path = empty_folder("memory").join("model");
    let mut model = Tensor::<f32>::ones(&[BYTES / 4]);
    let mut optimizer = Optimizer::new(&model, Sgd::new(0.1));
    assert!(peak_of(|| save(&model, &path).unwrap()) < BYTES / 10);
    assert!(peak_of(|| load(&mut model, &path).unwrap()) < BYTES + BYTES / 10);
    assert!(peak_of(|| optimizer.save(&path).unwrap()) < BYTES / 10);
    assert!(peak_of(|| optimizer.load(&path).unwrap()) < BYTES + BYTES / 10);

    // Integers that are not in the file cost nothing.
    let mut graph = (vec![(0_usize, 1_usize); 10_000], 1.0);
    assert!(peak_of(|| save(&graph, &path).unwrap()) < BYTES / 10);
    assert!(peak_of(|| load(&mut graph, &path).unwrap()) < BYTES / 10);
}
