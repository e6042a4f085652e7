//! The arrays of ndarray and the matrices of nalgebra in files.

#[path = "../support/files.rs"]
mod files;
#[path = "../fixtures/version_1/history.rs"]
mod history;

use differentiate::optim::{Adam, Optimizer};
use differentiate::parameters::{load, load_lenient, save};
use differentiate::prelude::*;
use files::{empty_folder, stored};
use history::{Model, history, start, step};
use nalgebra::{DMatrix, dmatrix};
use ndarray::{Array2, ShapeBuilder, array};
use std::path::Path;

const VERSION_1: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/version_1");

#[test]
fn a_matrix_is_one_tensor_by_rows_whatever_its_type() {
    let path = empty_folder("matrices").join("model");
    let rows = array![[1.0_f32, 2.0, 3.0], [4.0, 5.0, 6.0]];
    let columns = dmatrix![1.0_f32, 2.0, 3.0; 4.0, 5.0, 6.0];
    let mut by_columns = Array2::zeros([2, 3].f());
    by_columns.assign(&rows);
    let model = (rows, by_columns, columns);
    save(&model, &path).unwrap();
    let expected = stored(
        "F32",
        &[2, 3],
        (1..=6).map(|value| (value as f32).to_le_bytes()),
    );
    assert_eq!(
        Vec::from_iter(files::read(&path).0.into_values()),
        vec![expected; 3]
    );

    let mut others = (
        DMatrix::<f32>::zeros(2, 3),
        Tensor::<f32>::zeros(&[2, 3]),
        Array2::<f32>::zeros([2, 3].f()),
    );
    load(&mut others, &path).unwrap();
    assert_eq!(others, (model.2, model.0.clone().into(), model.0));
}

#[test]
fn an_array_of_integers_is_a_buffer_like_any() {
    #[derive(Debug, PartialEq, Differentiable)]
    struct Table(#[differentiable(buffer)] Array2<i16>);

    let path = empty_folder("integer_array").join("model");
    let (table, mut loaded) = (Table(array![[1, -2], [3, 4]]), Table(Array2::zeros([2, 2])));
    save(&table, &path).unwrap();
    assert_eq!(
        files::read(&path).0["0"],
        stored("I16", &[2, 2], [1, -2, 3, 4].map(i16::to_le_bytes))
    );
    load(&mut loaded, &path).unwrap();
    assert_eq!(loaded, table);
}

#[track_caller]
fn assert_resumes_history(folder: &Path) {
    let mut resumed = start();
    load(&mut resumed.0, folder.join("model.safetensors")).unwrap();
    resumed
        .1
        .load(folder.join("optimizer.safetensors"))
        .unwrap();
    let [resumed, unbroken] = [resumed, history()].map(|(mut model, mut optimizer)| {
        let at_first = model.clone();
        step(&mut model, &mut optimizer);
        optimizer.unfreeze("");
        step(&mut model, &mut optimizer);
        (at_first, model)
    });
    assert_eq!(resumed, unbroken);
}

#[test]
fn files_of_version_1_load_whole() {
    assert_resumes_history(VERSION_1.as_ref());
}

#[test]
fn training_resumes_with_single_rows_frozen() {
    let (folder, (model, optimizer)) = (empty_folder("frozen_rows"), history());
    save(&model, folder.join("model.safetensors")).unwrap();
    optimizer
        .save(folder.join("optimizer.safetensors"))
        .unwrap();
    assert_resumes_history(&folder);
}

#[test]
fn a_matrix_of_version_1_with_other_rows_is_not_half_loaded() {
    for rows in [1, 3] {
        let mut model = Model {
            rows: Array2::zeros([rows, 3]),
            ..start().0
        };
        let report =
            load_lenient(&mut model, Path::new(VERSION_1).join("model.safetensors")).unwrap();
        assert_eq!(
            report.to_string(),
            format!("`rows` has shape [2, 3] in the file, but [{rows}, 3] here")
        );
        assert_eq!(
            model,
            Model {
                rows: Array2::zeros([rows, 3]),
                ..history().0
            }
        );
    }
}

#[test]
fn an_optimisers_file_does_not_grow_a_tensor_for_each_row() {
    let (path, table) = (
        empty_folder("many_rows").join("optimizer"),
        Array2::<f32>::zeros([1000, 2]),
    );
    let mut optimizer = Optimizer::new(&table, Adam::new(0.1));
    optimizer.save(&path).unwrap();
    let shapes = files::read(&path)
        .0
        .into_values()
        .map(|tensor| tensor.shape);
    assert_eq!(
        Vec::from_iter(shapes),
        [&[1000, 2][..], &[1000, 2], &[], &[], &[]]
    );
    optimizer.load(&path).unwrap();
}
