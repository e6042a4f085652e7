//! Parameters and buffers in safetensors files.
//!
//! `records` lists the tensors that a value has in a file. A second walk then passes their numbers:
//! to the disk in `write`, and from an `archive` into the value in `fill`.

pub(crate) mod archive;
mod encoding;
mod error;
pub(crate) mod fill;
mod lookalikes;
pub(crate) mod records;
mod replace;
mod report;
pub(crate) mod write;

pub(crate) use error::Cause;
pub use error::FileError;
pub use report::LoadReport;

use autodiff_runtime::Leaves;
use std::{fs, path::Path};

use archive::Archive;
use fill::Filler;

/// Writes the parameters and the buffers of `model` to a safetensors file.
///
/// The file is replaced in one step, so that `path` never holds a part of it. It keeps its
/// permissions, and a symbolic link is followed.
pub fn save(model: &(impl Leaves + ?Sized), path: impl AsRef<Path>) -> Result<(), FileError> {
    let path = path.as_ref();
    FileError::during("save", path, || {
        write::write(path, &records::of(model, None)?, |writer| {
            model.visit_leaves(writer)
        })
    })
}

/// Overwrites the parameters and the buffers of `model` with those in a safetensors file.
///
/// The file must have exactly the model's names and shapes. Its floats may be narrower than the
/// model's. An integer field without a mark is set if the file has its name. After an error, the
/// model is as it was.
pub fn load(model: &mut (impl Leaves + ?Sized), path: impl AsRef<Path>) -> Result<(), FileError> {
    load_if(model, path.as_ref(), LoadReport::require_complete).map(drop)
}

/// Like [`load`], but takes only the tensors that fit by name and shape, and reports the others.
/// This is how a published network gets a new head.
pub fn load_lenient(
    model: &mut (impl Leaves + ?Sized),
    path: impl AsRef<Path>,
) -> Result<LoadReport, FileError> {
    load_if(model, path.as_ref(), |_| Ok(()))
}

fn load_if(
    model: &mut (impl Leaves + ?Sized),
    path: &Path,
    accept: fn(&LoadReport) -> Result<(), Cause>,
) -> Result<LoadReport, FileError> {
    FileError::during("load", path, || {
        let bytes = fs::read(path)?;
        let archive = Archive::parse(&bytes)?;
        let records = records::of(model, Some(&|name| archive.shape_of(name).is_some()))?;
        let (sources, report) = archive.pair(&records);
        accept(&report)?;
        Filler::run(&records, &sources, |filler| model.visit_leaves_mut(filler))?;
        Ok(report)
    })
}
