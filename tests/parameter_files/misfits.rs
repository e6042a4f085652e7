//! Files that do not fit the model.

use crate::files::{self, empty_folder};
use crate::fixture;
use crate::training::Model;
use differentiate::parameters::{load, load_lenient};
use serde_json::json;
use std::{fs, io::ErrorKind, path::Path, rc::Rc};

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
fn a_file_of_another_kind_is_named() {
    let path = empty_folder("lookalikes").join("model.safetensors");
    let files: [(&[u8], _); 5] = [
        (b"PK\x03\x04\0\0\x08\x08\0\0", "`torch.save`"),
        (
            b"\x80\x02\x8a\x0al\xfc\x9cF\xf9 j\xa8P\x19.",
            "`torch.save`",
        ),
        (
            b"version https://git-lfs.github.com/spec/v1\n",
            "git lfs pull",
        ),
        (b"<!DOCTYPE html>\n<html>", "a web page"),
        (b"{\n  \"metadata\": {},\n  \"weight_map\": {}\n}", "shards"),
    ];
    for (bytes, cause) in files {
        fs::write(&path, bytes).unwrap();
        assert_refused(Model::zeros(), &path, cause);
    }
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
