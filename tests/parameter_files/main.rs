//! Saving and loading models and optimisers.
#![cfg(feature = "tensor")]

#[path = "../support/files.rs"]
mod files;
#[path = "../support/heap.rs"]
mod heap;
#[path = "../support/mod.rs"]
mod support;
#[path = "../support/training.rs"]
mod training;

mod buffers;
mod misfits;
mod optimisers;
mod system;
mod values;

use std::path::{Path, PathBuf};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/fixtures/optim/{name}.safetensors"))
}
