//! Parameters in safetensors files.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use autodiff_runtime::Leaves;
use core::fmt;
use core::sync::atomic::{AtomicU64, Ordering};
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::layout::{Entry, Precision, is_writable, layout};
use super::{fill, flatten};

/// Writes the parameters of `model` to a safetensors file.
///
/// The file is replaced in one step, so that `path` never holds a part of it.
pub fn save(model: &(impl Leaves + ?Sized), path: impl AsRef<Path>) -> Result<(), FileError> {
    write(path.as_ref(), &layout(model), &flatten(model))
}

/// Overwrites the parameters of `model` with those in a safetensors file.
///
/// The file must have exactly the model's names, shapes and float types. After an error, the model
/// is as it was.
pub fn load(model: &mut (impl Leaves + ?Sized), path: impl AsRef<Path>) -> Result<(), FileError> {
    let path = path.as_ref();
    let floats = read(path, &layout(model))?;
    if !is_writable(model) {
        let cause = "the model has floats that are shared or borrowed".into();
        return Err(FileError::new("load", path, Cause::Content(cause)));
    }
    fill(model, &floats);
    Ok(())
}

/// Why a file could not be saved or loaded. It prints the path and the cause.
#[derive(Debug)]
pub struct FileError {
    action: &'static str,
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug)]
enum Cause {
    Io(io::Error),
    Content(String),
}

impl FileError {
    fn new(action: &'static str, path: &Path, cause: Cause) -> Self {
        Self {
            action,
            path: path.into(),
            cause,
        }
    }

    /// The operating system's error, if that is the cause: a file that does not exist, say.
    pub fn io_error(&self) -> Option<&io::Error> {
        match &self.cause {
            Cause::Io(error) => Some(error),
            Cause::Content(_) => None,
        }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot {} {}: ", self.action, self.path.display())?;
        match &self.cause {
            Cause::Io(error) => error.fmt(f),
            Cause::Content(cause) => cause.fmt(f),
        }
    }
}

impl core::error::Error for FileError {}

/// Saves `floats`, which are those of `entries` one after another.
pub fn write(path: &Path, entries: &[Entry], floats: &[f64]) -> Result<(), FileError> {
    let fail = |cause| FileError::new("save", path, cause);
    let bytes = encode(entries, floats).map_err(|error| fail(Cause::Content(error.to_string())))?;
    replace(path, &bytes).map_err(|error| fail(Cause::Io(error)))
}

/// The floats of `entries`, one after another.
pub fn read(path: &Path, entries: &[Entry]) -> Result<Vec<f64>, FileError> {
    let fail = |cause| FileError::new("load", path, cause);
    let bytes = fs::read(path).map_err(|error| fail(Cause::Io(error)))?;
    decode(&bytes, entries).map_err(|cause| fail(Cause::Content(cause)))
}

fn dtype(entry: &Entry) -> Dtype {
    match entry.precision {
        Precision::Single => Dtype::F32,
        Precision::Double => Dtype::F64,
    }
}

fn encode(entries: &[Entry], floats: &[f64]) -> Result<Vec<u8>, SafeTensorError> {
    let mut floats = floats.iter();
    let bytes_of = |entry: &Entry| -> Vec<u8> {
        let floats = floats.by_ref().take(entry.len());
        match entry.precision {
            Precision::Single => floats
                .flat_map(|&float| (float as f32).to_le_bytes())
                .collect(),
            Precision::Double => floats.flat_map(|float| float.to_le_bytes()).collect(),
        }
    };
    let data: Vec<_> = entries.iter().map(bytes_of).collect();
    let mut views = Vec::new();
    for (entry, bytes) in entries.iter().zip(&data) {
        views.push((
            &entry.name,
            TensorView::new(dtype(entry), entry.shape.clone(), bytes)?,
        ));
    }
    safetensors::serialize(views, None)
}

fn decode(bytes: &[u8], entries: &[Entry]) -> Result<Vec<f64>, String> {
    let file = SafeTensors::deserialize(bytes)
        .map_err(|error| format!("it is truncated, or not a safetensors file ({error})"))?;
    compare_names(&file, entries)?;
    let mut floats = Vec::new();
    for entry @ Entry { name, shape, .. } in entries {
        let stored = file.tensor(name).map_err(|error| error.to_string())?;
        if stored.shape() != shape {
            let found = stored.shape();
            return Err(format!(
                "`{name}` has shape {found:?} in the file, but {shape:?} here"
            ));
        }
        if stored.dtype() != dtype(entry) {
            let (found, expected) = (stored.dtype(), dtype(entry));
            return Err(format!(
                "`{name}` has type {found} in the file, but {expected} here"
            ));
        }
        match entry.precision {
            Precision::Single => {
                let words = stored.data().as_chunks().0.iter();
                floats.extend(words.map(|&word| f64::from(f32::from_le_bytes(word))));
            }
            Precision::Double => {
                let words = stored.data().as_chunks().0.iter();
                floats.extend(words.map(|&word| f64::from_le_bytes(word)));
            }
        }
    }
    Ok(floats)
}

/// Reports missing and surplus names together, which is how a renamed field shows.
fn compare_names(file: &SafeTensors<'_>, entries: &[Entry]) -> Result<(), String> {
    const SHOWN: usize = 4;
    let stored: BTreeSet<&str> = file.names().into_iter().collect();
    let expected: BTreeSet<&str> = entries.iter().map(|entry| entry.name.as_str()).collect();
    let mut faults = Vec::new();
    for (fault, names) in [
        ("it lacks", &expected - &stored),
        ("there is no place for its", &stored - &expected),
    ] {
        let shown: Vec<_> = names
            .iter()
            .take(SHOWN)
            .map(|name| format!("`{name}`"))
            .collect();
        match names.len() {
            0 => {}
            1..=SHOWN => faults.push(format!("{fault} {}", shown.join(", "))),
            count => faults.push(format!(
                "{fault} {} and {} more",
                shown.join(", "),
                count - SHOWN
            )),
        }
    }
    if faults.is_empty() {
        Ok(())
    } else {
        Err(faults.join("; "))
    }
}

/// Writes a new file beside `path`, and renames it once it is on the disk.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (draft, mut file) = create_beside(path)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_all());
    drop(file);
    written
        .and_then(|()| fs::rename(&draft, path))
        .inspect_err(|_| {
            // The first error is the one to report.
            let _ = fs::remove_file(&draft);
        })
}

fn create_beside(path: &Path) -> io::Result<(PathBuf, File)> {
    static DRAFTS: AtomicU64 = AtomicU64::new(0);
    loop {
        let (process, number) = (std::process::id(), DRAFTS.fetch_add(1, Ordering::Relaxed));
        let draft = path.with_file_name(format!(".safetensors-{process}-{number}.tmp"));
        match File::create_new(&draft) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            created => return Ok((draft, created?)),
        }
    }
}
