//! Saving and loading models and optimisers.
#![cfg(feature = "tensor")]

mod support;
#[path = "support/training.rs"]
mod training;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use differentiate::Tensor;
use differentiate::optim::{AdamW, Method, Optimizer, Sgd};
use differentiate::parameters::{self, load, save};
use support::{assert_same, assert_within};
use training::{Model, loss, pytorch, reference};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/optim/{name}.safetensors"))
}

fn empty_folder(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("parameter_files")
        .join(name);
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir_all(&folder).unwrap();
    folder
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
    assert_eq!(
        fs::read(path).unwrap(),
        fs::read(fixture("from_rust")).unwrap()
    );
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
    assert_eq!(
        fs::read(&path).unwrap(),
        fs::read(fixture("matrix")).unwrap()
    );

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
